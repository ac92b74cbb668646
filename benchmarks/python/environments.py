"""The gain of a second thread, the time of a reset, and the memory of many environments and of many steps.

Usage: python environments.py world_0.world. It needs the packages fieldtrial and psutil.
"""

import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import fieldtrial

MISSION = Path(__file__).parents[2] / "examples/barn/mission.yaml"
SETTINGS = {"parameters.world": Path(sys.argv[1]).absolute(), "vehicles.jackal.sensors.0.scan.rate": 10}


def megabytes() -> int:
    return int(psutil.Process().memory_info().rss >> 20)


def started(count: int, threads: int | None = None) -> fieldtrial.MissionVectorEnv:
    envs = fieldtrial.MissionVectorEnv(MISSION, count, threads=threads, settings=SETTINGS)
    envs.reset(seed=1)
    return envs


def steps_per_second(envs: fieldtrial.MissionVectorEnv, rounds: int) -> float:
    """The actions are random, so episodes end and begin at all times."""
    actions = np.random.default_rng(1).uniform([-0.3, -1], 1, (rounds, envs.num_envs, 2))
    start = time.perf_counter()
    for action in actions:
        envs.step(action)
    return rounds * envs.num_envs / (time.perf_counter() - start)


def reset_milliseconds(settings: dict[str, Any]) -> float:
    env, times = fieldtrial.MissionEnv(MISSION, settings=settings), []
    for seed in range(200):
        start = time.perf_counter()
        env.reset(seed=seed)
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def main() -> None:
    one, two = started(64, 1), started(64, 2)
    pairs = [(steps_per_second(one, 20), steps_per_second(two, 20)) for _ in range(31)]
    medians = [statistics.median(it) for it in zip(*[(a, b, b / a) for a, b in pairs], strict=True)]
    print("64 environments: {:.0f} steps/s on one thread, {:.0f} on two, gain {:.2f}".format(*medians))

    print(f"A reset: {reset_milliseconds(SETTINGS):.2f} ms")
    for key, ends in (("speed", [1, 2]), ("heading", ["-30 deg", "30 deg"])):
        parameters = {"world": SETTINGS["parameters.world"], key: {"between": ends}}
        drawn = {"parameters": parameters, f"vehicles.jackal.{key}": f"${key}"}
        print(f"A reset that draws a new {key}: {reset_milliseconds(SETTINGS | drawn):.2f} ms")

    sizes = []
    for _ in range(10):
        steps_per_second(two, 100_000 // 64 + 1)
        sizes.append(megabytes())
    print(f"The process after each 100,000 steps, in MB: {sizes}")

    many = started(1000)
    steps_per_second(many, 200)
    print(f"The process with 1,000 more environments, after 200 steps of each: {megabytes()} MB")


if __name__ == "__main__":
    main()
