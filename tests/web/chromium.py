"""Debian's Chromium, and a plain file server on the loopback address, with no isolation headers."""

import contextlib
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
SITE = "/build/web/site"


class _Files(SimpleHTTPRequestHandler):
    def __init__(self, *arguments):
        super().__init__(*arguments, directory=ROOT)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving_browser():
    """Addresses are paths in the checkout."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Files) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        flags = ["--autoplay-policy=no-user-gesture-required", "--disable-audio-output", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium", args=flags)
        context = browser.new_context(
            base_url=f"http://127.0.0.1:{server.server_port}", viewport={"width": 1200, "height": 700}
        )
        context.set_default_timeout(60_000)
        yield context
        browser.close()
        server.shutdown()
