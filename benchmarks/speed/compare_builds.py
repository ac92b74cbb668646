"""The speed of this build of fieldtrial beside that of another, such as the last release.

After `make test`, run `target/tools/bin/python benchmarks/speed/compare_builds.py OTHER_PROGRAM`.
The two take turns. Each row gives the medians of both, and the median of their ratios.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

FIELDTRIAL = Path(__file__).resolve().parents[2] / "target/release/fieldtrial"
ORIGIN = {"lat": 47, "lon": -88}


@dataclass
class Cost:
    result: dict[str, Any]
    wall_s: float
    cpu_s: float
    memory_mb: float


def execute(program: Path, *arguments: str | Path) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(
        [program, *arguments, "--json"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as it:
        printed = it.stdout.read() if it.stdout else b""
        _, status, usage = os.wait4(it.pid, 0)
    if status != 0:
        sys.exit(f"{program} {' '.join(map(str, arguments))} did not pass: {printed[:2000].decode()}")
    cpu_s, memory_mb = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
    return Cost(json.loads(printed), time.perf_counter() - started, cpu_s, memory_mb)


def run(program: Path, mission: str | Path, *flags: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return execute(program, "run", mission, "--out", folder, *flags)


def drive(program: Path, folder: Path, site: dict[str, Any], vehicle: dict[str, Any], **keys: Any) -> Cost:
    vehicles = {"ugv": {"model": "skid_robot", "driver": "waypoint", "speed": 1.5} | vehicle}
    mission = {"version": 1, "site": site | {"origin": ORIGIN}, "vehicles": vehicles, "time_limit": 3000}
    (folder / "mission.yaml").write_text(json.dumps(mission | keys))
    return run(program, folder / "mission.yaml", "--no-html", "--threads=1")


def hills(folder: Path, half_side: float, spacing: float) -> dict[str, Any]:
    """The same ground at any spacing, with 1 cm of roughness where the grid can hold it."""
    path = folder / f"{half_side}_{spacing}.bil"
    if not path.exists():
        x, y = np.meshgrid(*[np.arange(-half_side, half_side, spacing)] * 2)
        heights = 0.6 * np.sin(x / 9) * np.cos(y / 7) + 0.01 * np.sin(7 * x) * np.sin(5 * y)
        heights[::-1].astype("<f4").tofile(path)
        header = f"nrows {len(x)}\nncols {len(x)}\nnbits 32\npixeltype float\nbyteorder I\n"
        corner = f"ulxmap {-half_side}\nulymap {y.max()}\nxdim {spacing}\nydim {spacing}\n"
        path.with_suffix(".hdr").write_text(header + corner)
    return {"elevation": path.name}


def laps(radius: float, length: float) -> list[list[float]]:
    angles = np.arange(0, length / radius, 0.4).tolist()
    return [[radius * math.sin(angle), -radius * math.cos(angle)] for angle in angles]


def whole_run(mission: str | Path, program: Path, _: Path) -> dict[str, float]:
    cost = run(program, mission)
    return {"times real time": cost.result["sim_time_s"] / cost.wall_s, "MB": cost.memory_mb}


def sensors(program: Path, _: Path) -> dict[str, float]:
    return {"times real time": execute(program, "bench", "sensors").result["times_real_time"]}


def rays(program: Path, _: Path) -> dict[str, float]:
    result = execute(program, "bench", "rays").result
    return {f"{kind}, Mrays per CPU s": result[kind]["mrays_per_cpu_s"] for kind in ("lidar", "depth")}


def campaign(program: Path, _: Path) -> dict[str, float]:
    return {"runs per s": execute(program, "bench", "campaign", "--runs=0").result["runs_per_s"][0]}


def robot(sensors: list[str], length: float, program: Path, folder: Path) -> dict[str, float]:
    """The difference between a long and a short drive leaves out the start of the program."""
    vehicles = [{"route": laps(20, metres), "sensors": sensors} for metres in (length, 30)]
    long, short = (drive(program, folder, hills(folder, 64, 1), vehicle) for vehicle in vehicles)
    seconds = long.result["sim_time_s"] - short.result["sim_time_s"]
    return {"simulated s per CPU s": seconds / (long.cpu_s - short.cpu_s)}


def fine_ground(program: Path, folder: Path) -> dict[str, float]:
    vehicle = {"model": "fed_alpha", "route": [[-20, 0], [20, 5]], "speed": 3, "sensors": ["lidar"]}
    fine, coarse = (drive(program, folder, hills(folder, 30, cell), vehicle).cpu_s for cell in (0.03, 1))
    return {"CPU s at 3 cm": fine, "cost at 3 cm over that at 1 m": fine / coarse}


def events(program: Path, folder: Path) -> dict[str, float]:
    """Half of the events add a cone, and half clear a few square metres."""

    def event(number: int) -> dict[str, Any]:
        area: dict[str, Any] = {"from": {"rectangle": [[number, 50], [number + 3, 53]]}}
        layer = (
            {"clear": area}
            if number % 2
            else {"objects": {"model": "cone", "from": {"points": [[number, 60]]}}}
        )
        return {"name": f"e{number}", "when": {"time": number / 100 + 0.5}, "do": [{"layer": layer}]}

    figures = {}
    for density in (10, 1000):
        lane = {"clear": {"from": {"rectangle": [[-9, -9], [19, 9]]}}}
        layers = [{"trees": {"density": f"{density} /ha"}}, lane]
        site = {"generate": {"size": [1000, 1000]}, "margin": 1000, "layers": layers}
        many, none = (
            drive(program, folder, site, {"route": [[0, 0], [10, 0]]}, events=[*map(event, range(count))])
            for count in (200, 1)
        )
        figures[f"ms per event among {density * 100} trees"] = (many.cpu_s - none.cpu_s) / 199 * 1e3
    return figures


def main() -> None:
    rows: dict[str, Callable[[Path, Path], dict[str, float]]] = {
        "convoy": partial(whole_run, "krc_convoy"),
        "mission": lambda program, folder: whole_run(arguments.mission, program, folder),
        "sensors": sensors,
        "rays": rays,
        "campaign": campaign,
        "robot": partial(robot, [], 900),
        "robot_with_lidar": partial(robot, ["lidar"], 200),
        "fine_ground": fine_ground,
        "events": events,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--rows", nargs="+", choices=rows, default=list(rows))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--mission", default="first_drive", help="for the row `mission`")
    arguments = parser.parse_args()
    print("| Row | Figure | This build | The other | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for row in arguments.rows:
            programs = (FIELDTRIAL, arguments.other)
            rounds = [[rows[row](it, Path(folder)) for it in programs] for _ in range(arguments.rounds)]
            for figure in rounds[0][0]:
                values = [(own[figure], other[figure], own[figure] / other[figure]) for own, other in rounds]
                medians = [f"{statistics.median(column):.3g}" for column in zip(*values, strict=True)]
                print("|", " | ".join([row, figure, *medians]), "|", flush=True)


if __name__ == "__main__":
    main()
