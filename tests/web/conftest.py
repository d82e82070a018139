"""These need the web build, so only `make web-test` collects them."""

import os

import pytest

collect_ignore_glob = [] if "EARFUL_WEB_TOOLS" in os.environ else ["*"]


@pytest.fixture(scope="session")
def browser():
    from web.chromium import serving_browser

    with serving_browser() as started:
        yield started


@pytest.fixture
def page(browser):
    """Any error or warning in its console fails the test."""
    opened = browser.new_page()
    complaints = []
    opened.on("console", lambda line: complaints.append(line.text) if line.type in ("error", "warning") else None)
    opened.on("pageerror", lambda error: complaints.append(str(error)))
    opened.complaints = complaints
    yield opened
    opened.close()
    assert complaints == []
