"""`fieldtrial/Mission-v0`."""

import json
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Unpack

from ._arguments import MissionLike, PathLike, checked_seed, output_flags
from ._episodes import (
    FLAGS,
    NUMBERS,
    EnvOptions,
    EpisodeBatch,
    Observation,
    Reward,
    default_reward,
    draw_seed,
)
from ._report import Report, without_folder


class MissionEnv(gymnasium.Env[Observation, NDArray[np.float32]]):
    """A mission in which an agent drives one vehicle. `reset(seed=N)` starts the run of `--seed N`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        mission: MissionLike,
        *,
        reward: Reward = default_reward,
        render_mode: str | None = None,
        **options: Unpack[EnvOptions],
    ) -> None:
        self._episodes = episodes = EpisodeBatch(mission, 1, None, render_mode, **options)
        self._reward, self._is_over = reward, False
        self.observation_space, self.action_space = episodes.observation_space, episodes.action_space
        #: What an action of 1 stands for: m/s and rad/s, and for a craft m/s upwards and to the left.
        self.action_scale = episodes.action_scale
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": 1 / episodes.period}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        own_seed = draw_seed(self.np_random) if seed is None else checked_seed(seed)
        observation, row = self._episodes.advance(None, [own_seed], ())
        self._is_over, self.action_scale = False, np.array(self._episodes.native.action_scale(0))
        parameters = json.loads(self._episodes.native.identify(0)[1])
        return observation, {**_info(row), "seed": own_seed, "parameters": parameters}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        observation, row = self._episodes.advance(np.asarray(action), [None], ())
        info = _info(row)
        reward = 0.0 if self._is_over else float(self._reward(info))
        self._is_over = info["terminated"] or info["truncated"]
        return observation, reward, info["terminated"], info["truncated"], info

    def render(self) -> Any:
        """The vehicle from behind and above, if `render_mode` is `rgb_array`."""
        return self._episodes.render(0) if self.render_mode else None

    @property
    def digest(self) -> str:
        """That of the present episode so far."""
        return self._episodes.native.identify(0)[2]

    def report(self) -> Report:
        """The report of the present episode. It is `invalid` until that is over."""
        parts = self._episodes.native.report(0)
        return without_folder(self.save) if parts is None else Report(*parts)

    def save(
        self,
        out: PathLike | None = None,
        *,
        overwrite: bool = False,
        html: bool = True,
        record_sensors: bool = False,
    ) -> Report:
        """Writes the present episode as the folder of a run."""
        return Report(*self._episodes.native.save(0, output_flags(out, overwrite, html, record_sensors)))


def _info(row: NDArray[np.float64]) -> dict[str, Any]:
    values = row.tolist()
    info: dict[str, Any] = dict(zip(FLAGS, map(bool, values), strict=False))
    info.update(zip(NUMBERS, values[len(FLAGS) :], strict=False), true_state=row[len(FLAGS) + len(NUMBERS) :])
    return info
