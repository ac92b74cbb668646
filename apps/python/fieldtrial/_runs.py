"""The commands that work on a whole mission or a whole run."""

import json
import os
from typing import Any

from typing_extensions import Unpack

from . import _native
from ._arguments import LoadOptions, MissionLike, PathLike, describe_mission, output_flags
from ._report import Report
from ._stack import Stack, StackRunner, find_function

FUNCTION_PREFIX = "python:"


def run(
    mission: MissionLike,
    seed: int | None = None,
    out: PathLike | None = None,
    *,
    stack: Stack | str | None = None,
    overwrite: bool = False,
    html: bool = True,
    record_sensors: bool = False,
    wall_timeout: float | str | None = None,
    wait_for_stack: float | str | None = None,
    rate: float | str | None = None,
    **options: Unpack[LoadOptions],
) -> Report:
    """Runs a mission and scores it. `stack` is a function, a class with `__call__`, or a text for `--stack`.

    An exception of the stack's is raised again once the folder of the run is complete.
    """
    if isinstance(stack, str) and stack.startswith(FUNCTION_PREFIX):
        stack = find_function(stack.removeprefix(FUNCTION_PREFIX))
    runner = None if isinstance(stack, str | None) else StackRunner(stack)
    values = {
        "--stack": FUNCTION_PREFIX if runner else stack,
        "--wall-timeout": wall_timeout,
        "--wait-for-stack": wait_for_stack,
        "--rate": rate,
    }
    flags = [f"{flag}={value}" for flag, value in values.items() if value is not None]
    flags += output_flags(out, overwrite, html, record_sensors)
    report = Report(*_native.run(describe_mission(mission, seed, **options), flags, runner))
    if runner and runner.error:
        raise runner.error
    return report


def check(mission: MissionLike, seed: int | None = None, **options: Unpack[LoadOptions]) -> dict[str, Any]:
    """Raises `InputError` if a mission has errors. The result lists its `warnings` and its `inputs`."""
    return dict(json.loads(_native.check(describe_mission(mission, seed, **options))))


def audit(mission: MissionLike, seed: int | None = None, **options: Unpack[LoadOptions]) -> dict[str, Any]:
    """Runs a mission with drivers that misbehave on purpose, to find gaps in its criteria."""
    return dict(json.loads(_native.audit(describe_mission(mission, seed, **options))))


def score(folder: PathLike, criteria: PathLike | None = None) -> Report:
    """Scores a past run again, on the criteria of its mission or on those of a file."""
    return Report(*_native.score(os.fspath(folder), None if criteria is None else os.fspath(criteria)))


def replay(folder: PathLike) -> Report:
    """Simulates a past run again with its commands. The verdict is `invalid` if the result differs."""
    return Report(*_native.replay(os.fspath(folder)))
