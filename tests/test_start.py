"""The start of the `comity` command."""

import subprocess
import sys

import pytest

INTERRUPTED = """
import runpy, signal, sys

signal.signal(signal.SIGINT, signal.default_int_handler)
module, sys.argv[1:] = sys.argv[1], ["replay", "none.log"]

def interrupt(event, arguments):
    if event == "import" and arguments[0] == module:
        signal.raise_signal(signal.SIGINT)

sys.addaudithook(interrupt)
runpy.run_module("comity", run_name="__main__")
"""


@pytest.mark.parametrize("module", ["numpy", "typer", "comity.replaying.playback"])
def test_ctrl_c_among_the_imports_prints_no_traceback(module):
    result = subprocess.run([sys.executable, "-c", INTERRUPTED, module], capture_output=True, check=False)
    assert (result.returncode, result.stderr.strip()) == (130, b"")
