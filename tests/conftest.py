import os
import subprocess
from pathlib import Path

import pytest

import twincv as tc


def pytest_addoption(parser):
    parser.addoption("--require-gpu", action="store_true", help="fail, not skip, without a GPU")


@pytest.fixture(scope="session")
def programs():
    return Path(os.environ["TWINCV_BIN"])


@pytest.fixture(scope="session")
def photos():
    names = ["astronaut.png", "chelsea.png", "coffee.png", "camera.png", "rocket.jpg"]
    names += ["hubble_deep_field.jpg", "retina.jpg"]
    return [Path(os.environ["TWINCV_PHOTOS"], name) for name in names]


@pytest.fixture(scope="session")
def cli(programs):
    def run(*arguments, **options):
        command = [programs / "cli/twincv", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, errors="replace", **options)

    return run


@pytest.fixture(scope="session")
def verified():
    """One run of verify, which takes a while."""
    return tc.verify(seed=7)
