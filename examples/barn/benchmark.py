"""Runs the BARN benchmark with the planner beside this file: python benchmark.py FOLDER_OF_WORLDS"""

import argparse
import csv
import math
import multiprocessing
import time
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

import fieldtrial
from dynamic_window import Planner

MISSION = Path(__file__).with_name("mission.yaml")
TEST_SET = range(0, 300, 6)
# BARN's rules, in SI units.
START, GOAL = np.array([-2.25, 3.0]), np.array([-2.25, 13.0])
GOAL_RADIUS, MOVED, TIME_LIMIT, PERIOD, TOP_SPEED = 1.0, 0.1, 100.0, 0.1, 2.0


class Result(NamedTuple):
    world: int
    seed: int
    success: bool
    collided: bool
    time_s: float
    score: float


def reference_length(folder: Path, world: int) -> float:
    """From the start through the cells of BARN's own path to the goal."""
    beside = folder / f"path_{world}.npy"
    cells = np.load(beside if beside.exists() else folder / "path_files" / beside.name)
    points = np.vstack([START, [-4.575, 5.075] + 0.15 * cells, GOAL])
    return float(np.hypot(*np.diff(points, axis=0).T).sum())


def score(success: bool, seconds: float, length: float) -> float:
    best = length / TOP_SPEED
    return success * best / min(max(seconds, 2 * best), 8 * best)


def drive(env: fieldtrial.MissionEnv, seed: int) -> tuple[bool, bool, float]:
    """Success, collision, and the time on BARN's clock. Only the rules see true state."""
    observation, info = env.reset(seed=seed)
    planner = Planner(observation["odom"][:2], observation["orders/goal"][:2])
    started, distance = None, 0.0
    while True:
        x, y, _, _, _, yaw = observation["odom"][:6].tolist()
        command = planner.command(observation["scan"], np.array([x, y]), yaw)
        observation, _, terminated, truncated, info = env.step(command / env.action_scale)
        position = info["true_state"][:2]
        before, distance = distance, math.dist(position, START)
        if started is None and distance >= MOVED:
            started = info["time"] - PERIOD * (distance - MOVED) / (distance - before)
        seconds = 0.0 if started is None else round(info["time"] - started, 3)
        has_arrived = math.dist(position, GOAL) <= GOAL_RADIUS
        if has_arrived or terminated or truncated or seconds >= TIME_LIMIT:
            return has_arrived and not info["collided"] and seconds < TIME_LIMIT, info["collided"], seconds


def run_world(folder: Path, world: int, runs: int) -> list[Result]:
    # The rules above end a run, and not those of the mission.
    settings = {"vehicles.jackal.reach": 0.1, "time_limit": 2 * TIME_LIMIT}
    file = (folder / f"world_{world}.world").absolute()
    env = fieldtrial.MissionEnv(
        MISSION, settings={**settings, "parameters.world": file}, period=PERIOD, action_scale=[TOP_SPEED, 4.0]
    )
    length, results = reference_length(folder, world), []
    for seed in range(1, runs + 1):
        success, collided, seconds = drive(env, seed)
        results.append(Result(world, seed, success, collided, seconds, score(success, seconds, length)))
    return results


def summary(results: list[Result]) -> str:
    """As in BARN, the time is the mean over the worlds of the mean time of their successful runs."""
    arrived = [it for it in results if it.success]
    times = [
        fmean(it.time_s for it in arrived if it.world == world) for world in {it.world for it in arrived}
    ]
    return (
        f"{len(results)} runs: success {fmean(it.success for it in results):.1%}, "
        f"collided {fmean(it.collided for it in results):.1%}, "
        f"timed out {fmean(not (it.success or it.collided) for it in results):.1%}, "
        f"time {fmean(times or [math.nan]):.2f} s, score {fmean(it.score for it in results):.4f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="it has world_N.world, and path_N.npy beside them or in path_files"
    )
    parser.add_argument("--worlds", type=int, nargs="+", default=TEST_SET, help="default: 0, 6, ... 294")
    parser.add_argument("--runs", type=int, default=10, help="for each world")
    parser.add_argument("--out", type=Path, help="a CSV file for the result of each run")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("give --runs 1 or more")
    started = time.monotonic()
    try:
        for world in args.worlds:
            reference_length(args.folder, world)
        with multiprocessing.Pool() as pool:
            of_worlds = pool.starmap(run_world, [(args.folder, world, args.runs) for world in args.worlds], 1)
    except (OSError, fieldtrial.InputError) as error:
        parser.error(str(error))
    results = [result for of_world in of_worlds for result in of_world]
    print(f"{summary(results)}. It took {time.monotonic() - started:.0f} s.")
    if args.out:
        with args.out.open("w", newline="") as file:
            csv.writer(file).writerows([Result._fields, *results])


if __name__ == "__main__":
    main()
