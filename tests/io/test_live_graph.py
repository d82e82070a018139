"""Editing the bus graph under the real PortAudio callback."""

import time

import earful
from earful.effects import Echo, Reverb
from support import RATE, signals
from support.driving import add
from support.measure import assert_close, rms
from support.pulse import retaken_after_a_stall


def ringing_hall():
    engine = earful.Engine()
    world = engine.scene.add_bus("world")
    world.gain = 0.5
    hall = engine.scene.add_bus("hall", world, effects=[Reverb(decay=10, dry=1)])
    engine.scene.play(add(engine.scene, signals.noise(2000) / 2, bus=hall))
    engine.scene.update(0)
    return engine, world, hall


@retaken_after_a_stall
def test_edits_cut_no_tail_and_drop_no_block(server):
    engine, world, hall = ringing_hall()
    reverb = hall.effects[0]
    server.record()
    edited_at = set()
    with earful.Speakers(engine, latency=0.2) as speakers:
        deadline = time.monotonic() + 20
        while len(server.heard()) < RATE and time.monotonic() < deadline:
            world.effects = [] if world.effects else [Echo(wet=0)]
            hall.effects = [Echo(wet=0), reverb]
            engine.scene.update(0.02)
            edited_at.add(engine.scene.clock)
            time.sleep(0.02)
        assert speakers.underruns == 0
    expected = ringing_hall()[0].render(RATE)
    assert sum(0 < frame < RATE for frame in edited_at) >= 3
    assert rms(expected[-1000:]).min() > 1e-3
    assert_close(server.heard()[:RATE], expected, 1e-5)
