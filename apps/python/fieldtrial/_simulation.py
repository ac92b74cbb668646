"""A mission that the caller steps."""

import json
from typing import Any

from typing_extensions import Self, Unpack

from . import _native
from ._arguments import LoadOptions, MissionLike, PathLike, describe_mission, output_flags
from ._connection import Connection
from ._report import Report, without_folder


class Simulation(Connection):
    """One run of a mission. Time passes only in `step`, and a command holds until the next one."""

    def __init__(self, mission: MissionLike, seed: int | None = None, **options: Unpack[LoadOptions]) -> None:
        super().__init__(_native.Link(describe_mission(mission, seed, **options)))

    def step(self, seconds: float | None = None) -> None:
        """Advances by this time, or else by `period`. It stops at the end of the mission."""
        self._link.step(self.period if seconds is None else seconds)

    def copy(self) -> Self:
        """A simulation in the same state, which goes on independently."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _link=self._link.copy())
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    @property
    def digest(self) -> str:
        """The hash of all true state and scheduled measurements so far."""
        return self._link.digest()

    @property
    def ending(self) -> str | None:
        """Why the mission is over, once it is."""
        return self._link.ending()

    @property
    def is_over(self) -> bool:
        return self.ending is not None

    @property
    def seed(self) -> int:
        return self._link.draw()[0]

    @property
    def parameters(self) -> dict[str, str]:
        """The value that each of the mission's parameters has with this seed."""
        return dict(json.loads(self._link.draw()[1]))

    def save(
        self,
        out: PathLike | None = None,
        *,
        overwrite: bool = False,
        html: bool = True,
        record_sensors: bool = False,
    ) -> Report:
        """Writes the folder of the run so far. It takes as long as the steps did, because it repeats them."""
        return Report(*self._link.save(output_flags(out, overwrite, html, record_sensors)))

    def report(self) -> Report:
        """The report that `save` gives, without the folder. It is `invalid` until the mission is over."""
        return without_folder(self.save)
