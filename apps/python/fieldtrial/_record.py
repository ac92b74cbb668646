"""The record of a past run."""

import json
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import PathLike
from ._state import State

SAMPLE = np.dtype([(name, np.float64) for name in ("time", *State._fields)])


class Record:
    """True motion and events. Each track is an array with the field `time` and the fields of `State`."""

    vehicles: dict[str, NDArray[np.void]]
    #: An actor has a sample when it appears, and whenever it has moved.
    actors: dict[str, NDArray[np.void]]
    #: Each has its `time`, its kind as `event`, and the fields of that kind.
    events: list[dict[str, Any]]
    #: Whether the record goes on to the end of its run. One that was cut off or damaged gives what it holds.
    is_complete: bool

    def __init__(self, folder: PathLike) -> None:
        tracks, events = _native.read_record(os.fspath(folder))
        self.vehicles, self.actors = ({name: rows.view(SAMPLE) for name, rows in kind} for kind in tracks)
        self.events = [{"time": time, **event} for time, event in json.loads(events)]
        names = {"vehicle": list(self.vehicles), "actor": list(self.actors)}
        for event in self.events:
            event.update({key: names[key][event[key]] for key in names if key in event})
        self.is_complete = bool(self.events) and self.events[-1]["event"] == "ended"
