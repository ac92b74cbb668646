"""The `fieldtrial` command."""

import os
import signal
import sys

from . import _native
from ._stack import StackRunner, find_function


def main() -> int:
    # Python's own handler would wait for the command to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv, sys.executable, os.path.abspath(sys.argv[0]), _native.__file__)


def find_stack(name: str) -> StackRunner:
    """For `--stack python:NAME`."""
    # Standard output is for the result, and Ctrl-C must be able to end a function that never returns.
    sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.path.insert(0, os.getcwd())
    return StackRunner(find_function(name))
