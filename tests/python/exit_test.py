"""The end of the interpreter."""

import subprocess
import sys

import pytest

PROGRAM = """
import threading, time
import numpy as np
import twincv as tc

image = np.zeros((200, 300, 3), np.uint8)
plan = tc.Preprocess.ultralytics(320)
started = threading.Event()

def work():
    while True:
        {call}
        started.set()

for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
started.wait()
"""


@pytest.mark.parametrize(
    "call",
    ["plan(image)", "tc.resize(image[..., ::-1], (9, 9))", "tc.resize(memoryview(image), (9, 9))"],
)
def test_python_exits_while_daemon_threads_are_in_calls(call):
    for _ in range(4):
        command = [sys.executable, "-c", PROGRAM.format(call=call)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert (result.returncode, result.stderr) == (0, "")
