import os
import subprocess
from collections import Counter, defaultdict
from importlib import metadata
from pathlib import Path

import pytest

import twincv as tc

LIBRARIES = (
    "av",
    "opencv-python",
    "pillow",
    "torch",
    "torchvision",
    "timm",
    "transformers",
    "ultralytics",
)


def pytest_addoption(parser):
    parser.addoption("--require-gpu", action="store_true", help="fail, not skip, without a GPU")
    parser.addoption(
        "--thorough", action="store_true", help="add the cases that CI has no time for"
    )
    parser.addoption("--promises", action="store_true", help="run and sum up the tests of promises")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--promises"):
        items[:] = [item for item in items if item.get_closest_marker("promise")]
        for item in items:
            item.user_properties.append(("promise", item.get_closest_marker("promise").args[0]))


def pytest_terminal_summary(terminalreporter, config):
    """Says which promises hold with the libraries that are installed."""
    if not config.getoption("--promises"):
        return
    outcomes = defaultdict(Counter)
    for outcome in ("passed", "failed", "error", "skipped"):
        for report in terminalreporter.stats.get(outcome, []):
            name = dict(getattr(report, "user_properties", ())).get("promise", report.nodeid)
            outcomes[name][outcome] += 1
    terminalreporter.section("promises")
    terminalreporter.line(", ".join(f"{name} {metadata.version(name)}" for name in LIBRARIES))
    for name, counts in sorted(outcomes.items()):
        verdict = (
            "MOVED" if counts["failed"] else "holds" if set(counts) == {"passed"} else "UNKNOWN"
        )
        terminalreporter.line(
            f"{verdict:8}{name}: {counts['passed']} of {counts.total()} tests pass"
        )


@pytest.fixture(scope="session")
def thorough(request):
    return request.config.getoption("--thorough")


@pytest.fixture(scope="session")
def programs():
    return Path(os.environ["TWINCV_BIN"]).absolute()


@pytest.fixture(scope="session")
def check_plans():
    """The example, which a GPU bundle has in its own folder."""
    bundled = Path(__file__).parents[1] / "bin/check_plans"
    return bundled if bundled.exists() else Path(os.environ["TWINCV_BIN"], "examples/check_plans")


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
