"""The playground, worked as a visitor would work it, and judged by what it plays and says."""

import pytest
from playwright.sync_api import expect

from web.chromium import ROOT, SITE

expect.set_options(timeout=60_000)


class Playground:
    def __init__(self, page):
        self.page = page
        page.goto(f"{SITE}/")
        expect(page.locator("#sound")).to_have_text("Stop the sound")
        page.evaluate("""async () => {
            Object.assign(window, await import("./main.js"), await import("/tests/web/signals.js"));
            window.next = await (await import("/tests/web/scenes.js")).record(engine.node);
        }""")

    def pixel(self, x, z):
        left, top = self.page.evaluate("([x, z]) => plan.pixelOf(x, z)", [x, z])
        box = self.page.locator("#plan").bounding_box()
        return box["x"] + left, box["y"] + top

    def click(self, x, z):
        self.page.mouse.click(*self.pixel(x, z))

    def drag(self, start, end):
        self.page.mouse.move(*self.pixel(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(*end))
        self.page.mouse.up()

    def choose(self, name):
        self.page.locator("#sources").get_by_text(name).click()
        expect(self.page.locator("#selected")).to_have_text(name)

    def solo(self, name):
        """Has a steady noise stand in for the source, so that levels can be compared."""
        self.page.evaluate(
            """async (name) => {
            const { Clip } = await import("./earful/earful.js");
            for (const source of world.sources) if (source.name !== name) source.emitter.pause();
            const { sound } = world.sources.find((source) => source.name === name).emitter;
            engine.scene.update_sound(sound, new Clip(noise(48000), 48000));
        }""",
            name,
        )

    def levels(self):
        return self.page.evaluate("""async () => {
            for (let frame = 0; frame < 20; ++frame) await new Promise(requestAnimationFrame);
            await engine.synchronize();
            await next(0);
            await next(0.3);
            return (await next(0.3)).map(rms);
        }""")

    def verdict(self, text):
        expect(self.page.locator("#verdict")).to_contain_text(text)


@pytest.fixture
def playground(page):
    return Playground(page)


def test_a_dragged_sound_changes_sides_and_the_switches_are_heard(playground, page):
    playground.solo("Fire")
    page.get_by_label("Reverb").uncheck()
    playground.drag((2, 3.8), (4, 8.5))
    left, right = playground.levels()
    assert left > 0.02
    assert right < left / 20
    playground.drag((4, 8.5), (12, 8.5))
    left, right = playground.levels()
    assert left < right / 20

    page.get_by_label("Headphones").check()
    left, right = playground.levels()
    assert right / 20 < left < right / 2
    page.get_by_label("Headphones").uncheck()
    page.get_by_label("Reverb").check()
    left, right = playground.levels()
    assert left > right / 3  # the hall's reverb comes from all sides
    expect(page.locator("#load")).to_contain_text("%")


def test_a_closed_door_is_quieter(playground, page):
    playground.solo("Music box")
    page.get_by_label("Reverb").uncheck()
    expect(page.locator("#why")).to_contain_text("1 open door")
    through_the_opening = sum(playground.levels())
    playground.click(14, 2)
    page.wait_for_function("world.doors[0].portal.openness === 0")
    expect(page.locator("#why")).to_contain_text("shut door")
    assert 0 < sum(playground.levels()) < through_the_opening / 10


def test_it_says_why_a_sound_is_not_heard(playground, page):
    playground.choose("Clock")
    playground.verdict("Not heard")
    page.keyboard.down("d")
    page.wait_for_function("document.getElementById('verdict').textContent.startsWith('Heard at')")
    page.keyboard.up("d")
    playground.click(-2, 2)
    playground.verdict("too far away")
    playground.choose("Fire")
    page.get_by_role("button", name="Pause", exact=True).click()
    playground.verdict("It is paused")


def test_the_crowd_competes_for_voices(playground, page):
    playground.drag((8.5, 8.5), (10, 19))
    page.get_by_label("A crowd of 10,000").check()
    expect(page.locator("#emitters")).to_have_text("10,005")
    expect(page.locator("#voices")).to_have_text("48/48")
    playground.click(28, 18)
    expect(page.locator("#selected")).to_contain_text("Person")
    playground.verdict("All 48 voices are taken")
    page.get_by_label("A crowd of 10,000").uncheck()
    expect(page.locator("#emitters")).to_have_text("5")


def test_a_files_name_stays_text(playground, page):
    name = "<img src=x onerror=alert(1)> & Tür.ogg"
    sound = (ROOT / "tests/io/sound-files/vorbis.ogg").read_bytes()
    files = [(name, sound), ("<img src=y>.ogg", b"no sound")]
    page.locator("#file").set_input_files([{"name": x, "mimeType": "audio/ogg", "buffer": y} for x, y in files])
    expect(page.locator("#selected")).to_have_text(name)
    playground.verdict("Heard at")
    expect(page.locator("#problem")).to_contain_text("cannot load <img src=y>.ogg")
    assert page.locator("img").count() == 0
