"""The frameworks that hold arrays on a GPU."""

import importlib
import os

import pytest

import twincv as tc

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def framework(request, name):
    if request.config.getoption("--require-gpu"):
        return importlib.import_module(name)
    if "cuda" not in tc.backends():
        pytest.skip("no GPU is usable")
    return pytest.importorskip(name)


@pytest.fixture
def torch(request):
    return framework(request, "torch")


@pytest.fixture
def cupy(request):
    return framework(request, "cupy")


@pytest.fixture
def jax(request):
    return framework(request, "jax")


@pytest.fixture
def nvdec(request):
    return framework(request, "PyNvVideoCodec")
