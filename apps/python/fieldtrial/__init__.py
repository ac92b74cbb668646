"""A proving ground for autonomy software. docs/reference/python.md describes this package."""

import gymnasium

from ._connection import Connection
from ._environment import MissionEnv
from ._episodes import default_reward
from ._errors import InputError
from ._native import VERSION
from ._record import Record
from ._report import Report
from ._runs import audit, check, replay, run, score
from ._simulation import Simulation
from ._state import State
from ._vector import MissionVectorEnv

__version__ = VERSION
__all__ = [
    "Connection",
    "InputError",
    "MissionEnv",
    "MissionVectorEnv",
    "Record",
    "Report",
    "Simulation",
    "State",
    "audit",
    "check",
    "default_reward",
    "replay",
    "run",
    "score",
]

gymnasium.register(
    "fieldtrial/Mission-v0",
    entry_point="fieldtrial:MissionEnv",
    vector_entry_point="fieldtrial:MissionVectorEnv",
)
