"""What the single environment and the vector environment share."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Unpack

from . import _native
from ._arguments import LoadOptions, MissionLike, describe_mission
from ._errors import InputError

Observation = dict[str, NDArray[Any]]
Reward = Callable[[Mapping[str, Any]], Any]
# The columns of a row of info. The true state follows them.
FLAGS = ("terminated", "truncated", "is_success", "collided")
NUMBERS = ("time", "progress", "slot_error")
END_REWARD = 10.0
SLOT_PENALTY = 0.01


def default_reward(info: Mapping[str, Any]) -> Any:
    """A metre of progress gives 1. A pass gives 10 more, and any other end of the task takes 10."""
    has_failed = info["terminated"] > info["is_success"]
    ending = END_REWARD * info["is_success"] - END_REWARD * has_failed
    return info["progress"] - SLOT_PENALTY * info["slot_error"] + ending


class EnvOptions(LoadOptions, total=False):
    """The keywords of both environments."""

    vehicle: str | None
    period: float | None
    end_at_collision: bool
    action_scale: Sequence[float] | None


class EpisodeBatch:
    """A number of episodes of one mission, with their spaces."""

    def __init__(
        self,
        mission: MissionLike,
        count: int,
        threads: int | None,
        render_mode: str | None,
        vehicle: str | None = None,
        period: float | None = None,
        end_at_collision: bool = True,
        action_scale: Sequence[float] | None = None,
        **options: Unpack[LoadOptions],
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"there is no render mode `{render_mode}`\n  help: choose rgb_array")
        scale = None if action_scale is None else list(action_scale)
        described = describe_mission(mission, **options)
        self.native = _native.Episodes(described, (count, threads), vehicle, period, end_at_collision, scale)
        description = json.loads(self.native.describe())
        self.period: float = description["period"]
        self.action_scale = np.array(description["action_scale"])
        self.action_space = spaces.Box(-1.0, 1.0, self.action_scale.shape, np.float32)
        self.shapes = {field["name"]: tuple(field["shape"]) for field in description["fields"]}
        self.observation_space: spaces.Space[Any] = spaces.Dict(
            {field["name"]: _box(**field) for field in description["fields"]}
        )

    def advance(
        self, actions: ArrayLike | None, seeds: list[int | None], batch: tuple[int, ...]
    ) -> tuple[Observation, NDArray[np.float64]]:
        """Starts the episodes that have a seed, and steps the others. `batch` goes before each shape."""
        fields, info = self.native.advance(None if actions is None else self._packed(actions, batch), seeds)
        shapes = self.shapes.items()
        return {
            name: it.reshape(batch + shape) for (name, shape), it in zip(shapes, fields, strict=True)
        }, info

    def _packed(self, actions: ArrayLike, batch: tuple[int, ...]) -> bytes:
        numbers, shape = np.asarray(actions, np.float64), batch + self.action_scale.shape
        if numbers.shape != shape:
            raise InputError(
                f"the action has the shape {numbers.shape}\n  help: give one of the shape {shape}"
            )
        return numbers.tobytes()

    def render(self, index: int) -> NDArray[np.uint8]:
        pixels, height = self.native.render(index)
        return pixels.reshape(height, -1, 3)


def _box(name: str, shape: list[int], dtype: Any, bounds: list[float]) -> spaces.Box:
    low, high = np.array(bounds, dtype)
    return spaces.Box(low, high, shape, dtype)


def draw_seed(generator: np.random.Generator) -> int:
    """It is small enough for any file and any program to hold."""
    return int(generator.integers(2**31))
