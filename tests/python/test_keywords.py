"""A mistyped keyword gets one line, with the nearest right one."""

import inspect

import pytest

import earful
import earful.plot
from support.driving import add_dc


def public_calls(name, thing):
    if inspect.ismodule(thing):
        for member in thing.__all__:
            yield from public_calls(f"{name}.{member}", getattr(thing, member))
    elif inspect.isclass(thing):
        for member in vars(thing):
            if not member.startswith("_") and inspect.isroutine(getattr(thing, member)):
                yield f"{name}.{member}", getattr(thing, member)
    elif inspect.isroutine(thing):
        yield name, thing


def takes_any_keyword(call):
    if inspect.isfunction(call) or inspect.ismethod(call):
        return "**" in str(inspect.signature(call))
    return "**" in call.__doc__.partition("\n")[0] or call.__name__ in ("add_sound", "add_blend")


def test_every_public_call_names_the_keyword_in_one_line():
    calls = dict([*public_calls("earful", earful), *public_calls("plot", earful.plot)])
    assert len(calls) > 80
    for call in calls.values():
        if not takes_any_keyword(call):
            with pytest.raises(TypeError, match=r"^[\w.]+\(\) .* 'zzz': (did you mean '\w+'\?|it takes none)$"):
                call(zzz=1)


@pytest.mark.parametrize(
    ("call", "typed", "meant"),
    [
        (lambda scene, **keyword: earful.Engine(**keyword), "max_voice", "max_voices"),
        (lambda scene, **keyword: earful.Rolloff.inverse(**keyword), "min_dist", "min_distance"),
        (lambda scene, **keyword: earful.load("a.wav", **keyword), "maxbytes", "max_bytes"),
        (lambda scene, **keyword: earful.Layer(add_dc(scene), **keyword), "fadein", "fade_in"),
        (lambda scene, **keyword: scene.add_blend([], **keyword), "seek_second", "seek_seconds"),
        (lambda scene, **keyword: scene.add_blend(**keyword), "layer", "layers"),
        (lambda scene, **keyword: earful.hearing.Level().ripple((0, 0), **keyword), "raduis", "radius"),
        (add_dc, "max_instance", "max_instances"),
        (add_dc, "volume", "gain"),
        (lambda scene, **keyword: scene.play(add_dc(scene), pitch=1, **keyword), "gian", "gain"),
        (lambda scene, **keyword: scene.play(add_dc(scene)).stop(**keyword), "Fade", "fade"),
    ],
)
def test_the_nearest_keyword_is_offered(call, typed, meant):
    with pytest.raises(TypeError, match=f"^[^\n]*'{typed}': did you mean '{meant}'\\?$"):
        call(earful.Engine().scene, **{typed: 1})


def test_other_type_errors_keep_their_own_text():
    scene = earful.Engine().scene
    with pytest.raises(TypeError, match="position must be three numbers"):
        scene.play(add_dc(scene), position="abc")
    with pytest.raises(TypeError, match=r"^gain must be float, not str$"):
        add_dc(scene, gain="loud")
