"""Many environments of one mission, which are stepped on threads and share their world."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray
from typing_extensions import Unpack

from ._arguments import MissionLike, checked_seed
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
from ._errors import InputError

MOST_ENVIRONMENTS = 100_000


class MissionVectorEnv(VectorEnv[Observation, NDArray[np.float32], NDArray[Any]]):
    """Gives what as many `MissionEnv` would. An episode that is over starts again in the next step."""

    metadata = {"render_modes": ["rgb_array"], "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        mission: MissionLike,
        num_envs: int = 1,
        *,
        threads: int | None = None,
        max_episode_steps: int | None = None,
        reward: Reward = default_reward,
        render_mode: str | None = None,
        **options: Unpack[EnvOptions],
    ) -> None:
        if not 1 <= operator.index(num_envs) <= MOST_ENVIRONMENTS:
            raise InputError(
                f"there cannot be {num_envs} environments\n  help: give 1 to {MOST_ENVIRONMENTS}"
            )
        if threads is not None and threads < 1:
            raise InputError(f"there cannot be {threads} threads\n  help: give 1 or more")
        self._episodes = episodes = EpisodeBatch(mission, num_envs, threads, render_mode, **options)
        self._reward, self.num_envs, self.render_mode = reward, num_envs, render_mode
        self.single_observation_space, self.single_action_space = (
            episodes.observation_space,
            episodes.action_space,
        )
        self.observation_space = batch_space(episodes.observation_space, num_envs)
        self.action_space = batch_space(episodes.action_space, num_envs)
        #: As that of `MissionEnv`, for the mission's own seed.
        self.action_scale = episodes.action_scale
        self.metadata = {**self.metadata, "render_fps": 1 / episodes.period}
        self._generators: list[np.random.Generator | None] = [None] * num_envs
        self._seeds = np.zeros(num_envs, np.uint64)
        self._is_over = np.zeros(num_envs, bool)
        self._steps, self._most_steps = np.zeros(num_envs, int), max_episode_steps or np.inf

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Environment i gets the seed plus i. `options["reset_mask"]` chooses which ones to reset."""
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        given: list[int | None] = [None] * self.num_envs if seed is None else list(seed)
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if len(given) != self.num_envs or mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(
                f"the seeds or the mask do not fit\n  help: give {self.num_envs} seeds, or booleans"
            )
        seeds = [
            self._next_seed(index, given[index]) if mask[index] else None for index in range(self.num_envs)
        ]
        observation, rows = self._episodes.advance(None, seeds, (self.num_envs,))
        self._is_over &= ~mask
        self._steps[mask] = 0
        return observation, _with_masks(self._info(rows), mask)

    def step(
        self, actions: NDArray[np.float32]
    ) -> tuple[Observation, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        seeds: list[int | None] = [None] * self.num_envs
        for index in np.flatnonzero(self._is_over).tolist():
            seeds[index] = self._next_seed(index, None)
        observation, rows = self._episodes.advance(np.asarray(actions), seeds, (self.num_envs,))
        info = self._info(rows)
        self._steps = np.where(self._is_over, 0, self._steps + 1)
        # As under Gymnasium's TimeLimit, the reward does not know of the limit on steps.
        rewards = np.where(self._is_over, 0.0, self._reward(info))
        info["truncated"] |= self._steps >= self._most_steps
        self._is_over = info["terminated"] | info["truncated"]
        info = _with_masks(info, np.ones(self.num_envs, bool))
        return observation, rewards, info["terminated"].copy(), info["truncated"].copy(), info

    def render(self) -> Any:
        """A picture for each environment, if `render_mode` is `rgb_array`."""
        return tuple(map(self._episodes.render, range(self.num_envs))) if self.render_mode else None

    def _next_seed(self, index: int, given: int | None) -> int:
        seed = None if given is None else checked_seed(given)
        generator = self._generators[index]
        if generator is None or seed is not None:
            generator = self._generators[index] = seeding.np_random(seed)[0]
        self._seeds[index] = seed = draw_seed(generator) if seed is None else seed
        return seed

    def _info(self, rows: NDArray[np.float64]) -> dict[str, Any]:
        table = rows.reshape(self.num_envs, -1)
        flags, numbers = table.T[: len(FLAGS)].astype(bool), table.T[len(FLAGS) :]
        info: dict[str, Any] = dict(zip(FLAGS, flags, strict=True))
        info.update(
            zip(NUMBERS, numbers, strict=False), true_state=numbers[len(NUMBERS) :].T, seed=self._seeds.copy()
        )
        return info


def _with_masks(info: dict[str, Any], mask: NDArray[np.bool_]) -> dict[str, Any]:
    """Gymnasium marks for each key which environments have it."""
    return info | {f"_{key}": mask.copy() for key in info}
