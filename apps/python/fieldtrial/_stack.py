"""A Python function as the stack under test."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from . import _native
from ._connection import Connection
from ._errors import InputError

StackFunction = Callable[[Connection], object]
Stack = StackFunction | type[StackFunction]


class StackRunner:
    """Gives a stack its turns. A class is made into an object in the first of them."""

    def __init__(self, stack: Stack) -> None:
        if not callable(stack) or inspect.iscoroutinefunction(stack) or inspect.isgeneratorfunction(stack):
            raise InputError(
                f"{stack!r} cannot be a stack\n  help: give a plain function, or a class with __call__"
            )
        self.stack = stack
        self.function: StackFunction | None = None
        #: What the stack has died of.
        self.error: BaseException | None = None

    def __call__(self, link: _native.Link) -> str | None:
        """The traceback, if the stack dies."""
        try:
            if self.function is None:
                self.function = self.stack() if isinstance(self.stack, type) else self.stack
            self.function(Connection(link))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.error = error
            lines = traceback.format_exception(
                type(error), error, error.__traceback__ and error.__traceback__.tb_next
            )
            cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
            text = "".join(lines) if lines[-1].strip() == cause else "".join([*lines, cause])
            return text.encode(errors="replace").decode()
        return None


def find_function(name: str) -> Stack:
    """From `FILE.py:NAME` or `MODULE:NAME`."""
    place, _, attribute = name.rpartition(":")
    if not (place and attribute):
        raise InputError(f"`python:{name}` names no function\n  help: write it like python:stack.py:drive")
    try:
        stack: Stack = getattr(
            _run_file(Path(place)) if place.endswith(".py") else importlib.import_module(place), attribute
        )
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load the stack `{name}`: {type(error).__name__}: {error}") from error
    return stack


def _run_file(path: Path) -> ModuleType:
    """As with `python FILE`, the file can import those beside it."""
    module = sys.modules["fieldtrial_stack"] = ModuleType("fieldtrial_stack")
    module.__file__, folder = str(path.absolute()), str(path.absolute().parent)
    if folder not in sys.path:
        sys.path.insert(0, folder)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module
