"""The module in headless Chromium, judged by the samples that come out of its node."""

import math
import re

import pytest
from pytest import approx

from web.chromium import ROOT, SITE


@pytest.fixture
def play(page):
    page.goto(f"{SITE}/benchmark.html")
    assert page.evaluate("crossOriginIsolated") is False

    def run(scene, *arguments):
        return page.evaluate(f"async (x) => (await import('/tests/web/scenes.js')).{scene}(...x)", list(arguments))

    return run


def test_left_is_left(play):
    before, after = play("leftAndRight", False)
    assert before == approx([0.5, 0], abs=0.01)
    assert after == approx([0, 0.5], abs=0.01)


def test_on_headphones_left_is_louder_on_the_left(play):
    (left, right), after = play("leftAndRight", True)
    assert 2 < left / right < 20
    assert after == approx([right, left], rel=0.1)


def test_a_closed_door_is_quieter_by_its_loss(play):
    assert play("door") == approx([0.1, 0.01], rel=0.02)


def test_every_feature_sounds_as_it_does_on_one_thread(play):
    result = play("busyGameBesideOneThread")
    assert result["peak"] > 0.1
    assert result["difference"] < 1e-30  # the browser's audio thread flushes subnormal numbers


def test_the_browser_decodes_the_files(play):
    result = play("decoded", "/tests/io/sound-files/vorbis.ogg")
    assert result["channels"] == 2
    assert result["peak"] > 0.1
    assert result["difference"] < 1e-6


def test_a_stall_a_suspension_and_a_long_load_lose_no_sample_and_no_sound(play):
    result = play("throughTrouble")
    assert result["seconds"] > 1
    assert result["break"] < 1e-6
    assert result["shots"] == approx(3, abs=1e-3)
    assert result["ended"]


def test_a_frames_changes_land_together(play):
    result = play("togetherness")
    assert result["apart"] < 1e-6
    assert result["peak"] > 0.1
    assert result["last"] == approx(1 / 30)


def test_failures_name_their_cause(play, page):
    messages = play("failures")
    assert messages["missing"] == "cannot load /tests/web/missing.ogg: HTTP status 404"
    assert re.match(r"cannot load <b>notes</b>.txt: .*decode", messages["text"])
    assert "takes a URL" in messages["number"]
    assert "must be the context's, 48000, not 8000" in messages["rate"]
    assert 'no option "maxVoices"' in messages["option"]
    assert "mixed by its node" in messages["render"]
    assert re.match(r"earful has lost its audio thread: RangeError", messages["event"])
    assert messages["afterwards"] == messages["event"]
    assert "404" in page.complaints.pop()


def test_the_manuals_example_plays(page):
    [example] = re.findall(r"```html\n(.*?)```", (ROOT / "docs/web.md").read_text("utf-8"), re.DOTALL)
    example = example.replace("</script>", "window.engine = engine;</script>") + '<link rel="icon" href="data:,">'
    page.route("**/example.html", lambda route: route.fulfill(body=example, content_type="text/html"))
    page.route("**/torch.ogg", lambda route: route.fulfill(path=ROOT / "tests/io/sound-files/vorbis.ogg"))
    page.goto(f"{SITE}/example.html")
    page.wait_for_function("window.engine?.read_meters().peak[0] > 0.01")


def test_every_row_of_the_benchmark_does_the_same_work(page):
    page.goto(f"{SITE}/benchmark.html")
    levels = page.evaluate("""async () => {
        const { ROWS, measure } = await import("./benchmark.js");
        const levels = {};
        for (const row in ROWS) levels[row] = (await measure(row, 0.08)).level_db;
        return levels;
    }""")
    # Even noise has a power of 1/3. There are 16 voices at each distance from 2 to 17 m, with a gain of 0.05.
    expected = 10 * math.log10(16 * sum((0.05 / distance) ** 2 / 3 for distance in range(2, 18)))
    assert len(levels) == 12
    for row, level in levels.items():
        # Linear interpolation takes 1.8 dB from white noise, and each head has a level of its own.
        assert level == approx(expected, abs=6 if "HRTF" in row else 2.5), row
