"""From Python's arguments to the texts that the command takes."""

import json
import operator
import os
import sys
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any, TypedDict

import numpy as np

from . import _native
from ._errors import InputError

PathLike = str | os.PathLike[str]
MissionLike = PathLike | Mapping[str, Any]


class LoadOptions(TypedDict, total=False):
    """The keywords of everything that loads a mission. They are `--set`, `--trust` and `--package-path`."""

    settings: Mapping[str, Any] | None
    trust: bool
    package_path: Sequence[PathLike]


def _plain(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, SimpleNamespace):
        return vars(value)
    raise TypeError(
        f"a value of the type {type(value).__name__} is not a text, a number, a list or a dictionary"
    )


def to_json(value: object, indent: int | None = None) -> str:
    try:
        return json.dumps(value, default=_plain, ensure_ascii=False, indent=indent)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(str(error)) from None


def checked_seed(seed: int) -> int:
    if not 0 <= operator.index(seed) < 2**64:
        raise InputError(f"{seed} cannot be a seed\n  help: give a whole number from 0 to {2**64 - 1}")
    return operator.index(seed)


def describe_mission(
    mission: MissionLike,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    trust: bool = False,
    package_path: Sequence[PathLike] = (),
) -> _native.Mission:
    if not isinstance(settings, Mapping | None):
        raise InputError(
            "`settings` is not a dictionary\n  help: write it like {'vehicles.ugv.speed': '20 km/h'}"
        )
    assignments = [
        f"{path}={value if isinstance(value, str) else to_json(value)}"
        for path, value in (settings or {}).items()
    ]
    if seed is not None:
        assignments.append(f"seed={checked_seed(seed)}")
    # Errors quote a line of the text, so each key gets a line of its own.
    path, text = (
        ("dictionary.json", to_json(mission, 1))
        if isinstance(mission, Mapping)
        else (os.fspath(mission), None)
    )
    folders = [package_path] if isinstance(package_path, str | os.PathLike) else package_path
    return _native.Mission(path, text, assignments, trust, [os.fspath(it) for it in folders], sys.executable)


def output_flags(out: PathLike | None, overwrite: bool, html: bool, record_sensors: bool) -> list[str]:
    switches = {"--overwrite": overwrite, "--no-html": not html, "--record-sensors": record_sensors}
    return [flag for flag, is_on in switches.items() if is_on] + (
        [] if out is None else [f"--out={os.fspath(out)}"]
    )
