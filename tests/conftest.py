"""Fixtures for every suite. A test that uses one of them runs once on each instruction set that the CPU has."""

import functools

import pytest

import earful

pytest.register_assert_rewrite("support")


@pytest.fixture(params=earful.available_isas())
def isa(request):
    return request.param


@pytest.fixture
def make_engine(isa):
    return functools.partial(earful.Engine, isa=isa)


@pytest.fixture
def engine(make_engine):
    return make_engine()


@pytest.fixture
def scene(engine):
    return engine.scene


@pytest.fixture
def mono(make_engine):
    """An engine with one speaker, in which no pan law stands between a clip and the output."""
    return make_engine(layout="mono")
