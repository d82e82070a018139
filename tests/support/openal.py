"""OpenAL Soft's loopback device, as an independent judge of rolloff, cones and Doppler."""

import ctypes
import ctypes.util
import functools
from ctypes import byref, c_float, c_int, c_uint, c_void_p

import numpy as np

from support import RATE, require

# From al.h, alc.h and alext.h.
DISTANCE_MODELS = {"inverse": 0xD002, "linear": 0xD004, "exponential": 0xD006}  # the clamped ones
SCALARS = {
    "inner_angle": 0x1001,
    "outer_angle": 0x1002,
    "min_distance": 0x1020,
    "factor": 0x1021,
    "outer_gain": 0x1022,
    "max_distance": 0x1023,
}
POSITION, DIRECTION, VELOCITY, LOOPING, BUFFER = 0x1004, 0x1005, 0x1006, 0x1007, 0x1009
MONO_FLOAT_BUFFER = 0x10010
DEVICE_ATTRIBUTES = {
    0x1007: RATE,
    0x1990: 0x1500,  # mono, so that OpenAL's pan law plays no part
    0x1991: 0x1406,  # float
    0x199A: 0,  # no output limiter
}


@functools.cache
def library():
    al = ctypes.CDLL(require(ctypes.util.find_library("openal"), "OpenAL Soft (libopenal)"))
    al.alcLoopbackOpenDeviceSOFT.restype = al.alcCreateContext.restype = c_void_p
    return al


def render(
    samples,
    position,
    *,
    model="inverse",
    direction=(0, 0, 0),
    velocity=(0, 0, 0),
    listener_velocity=(0, 0, 0),
    doppler=1,
    **scalars,
):
    """The steady mono output of one looping source, for a listener at the origin."""
    al = library()
    device = c_void_p(al.alcLoopbackOpenDeviceSOFT(None))
    attributes = [number for pair in DEVICE_ATTRIBUTES.items() for number in pair] + [0]
    context = c_void_p(al.alcCreateContext(device, (c_int * len(attributes))(*attributes)))
    assert context.value, "OpenAL Soft refused the loopback device"
    al.alcMakeContextCurrent(context)
    buffer, source = c_uint(), c_uint()
    try:
        samples = np.ascontiguousarray(samples, np.float32)
        al.alGenBuffers(1, byref(buffer))
        al.alBufferData(buffer, MONO_FLOAT_BUFFER, samples.ctypes.data_as(c_void_p), samples.nbytes, RATE)
        al.alGenSources(1, byref(source))
        al.alSourcei(source, BUFFER, buffer)
        al.alSourcei(source, LOOPING, 1)
        al.alDistanceModel(DISTANCE_MODELS[model])
        al.alDopplerFactor(c_float(doppler))
        al.alListener3f(VELOCITY, *map(c_float, listener_velocity))
        for name, vector in ((POSITION, position), (DIRECTION, direction), (VELOCITY, velocity)):
            al.alSource3f(source, name, *map(c_float, vector))
        for name, value in scalars.items():
            al.alSourcef(source, SCALARS[name], c_float(value))
        al.alSourcePlay(source)
        assert al.alGetError() == 0
        output = np.zeros(8192, np.float32)
        al.alcRenderSamplesSOFT(device, output.ctypes.data_as(c_void_p), len(output))
        return output[2048:]
    finally:
        al.alDeleteSources(1, byref(source))
        al.alDeleteBuffers(1, byref(buffer))
        al.alcMakeContextCurrent(None)
        al.alcDestroyContext(context)
        al.alcCloseDevice(device)


def gain(position, **options):
    """Relative to a plain source in the same direction and within its minimum distance."""
    constant = np.ones(256)
    near = np.asarray(position) / np.linalg.norm(position) / 2
    return float(render(constant, position, **options)[-1] / render(constant, near)[-1])
