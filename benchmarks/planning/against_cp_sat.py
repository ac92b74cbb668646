"""The planner's routes against those that OR-Tools' CP-SAT proves best, or bounds, among the same nodes.

After `pip install numpy ortools pyproj`: python3 against_cp_sat.py NODES SECONDS_FOR_CP_SAT [CASES]
"""

import itertools
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from ortools.sat.python import cp_model
from pyproj import Geod

FIELDTRIAL = Path(__file__).resolve().parent.parent.parent / "target/release/fieldtrial"
SIDE, PIXEL = 60, 500
CRS = "+proj=aeqd +lat_0=39 +lon_0=-8.5 +datum=WGS84"
ENDS = ("--start", "38.9,-8.6", "--end", "39.05,-8.4")


def write_risk(file: Path, seed: int) -> None:
    """Whole numbers over 30 km: scattered for an even seed, and in patches for an odd one."""
    random = np.random.default_rng(seed)
    risk = random.random((SIDE, SIDE)) ** 30
    if seed % 2:
        east, north = np.meshgrid(np.arange(SIDE), np.arange(SIDE))
        patches = [
            np.exp(-((east - x) ** 2 + (north - y) ** 2) / 12) for x, y in SIDE * random.random((12, 2))
        ]
        risk = np.sum(patches, axis=0) * random.random((SIDE, SIDE))
    corner = -SIDE * PIXEL // 2
    header = f"ncols {SIDE}\nnrows {SIDE}\nxllcorner {corner}\nyllcorner {corner}\ncellsize {PIXEL}"
    np.savetxt(file, 100 * risk, header=header, comments="", fmt="%.0f")


def plan(file: Path, nodes: int, reach: int) -> tuple[Any, float]:
    """With the CPU time that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    options = ["--crs", CRS, "--cell", PIXEL, "--nodes", nodes, "--range", reach, "--time-limit", "1 h"]
    output = subprocess.check_output(
        [str(it) for it in [FIELDTRIAL, "--json", "plan", file, *ENDS, *options]]
    )
    return json.loads(output), resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def bound(planned: Any, reach: int, seconds: float) -> tuple[float, float]:
    """The most that CP-SAT collects, and the most that any route can. Legs are rounded down to 1 cm."""
    places = [*planned["nodes"], planned["points"][0], planned["points"][-1]]
    start, end = len(places) - 2, len(places) - 1
    model, earth = cp_model.CpModel(), Geod(ellps="WGS84")
    pairs = [(a, b) for a, b in itertools.permutations(range(len(places)), 2) if a != end and b != start]
    legs = {pair: model.new_bool_var("") for pair in pairs}
    skips = [model.new_bool_var("") for _ in planned["nodes"]]
    arcs = [(a, b, leg) for (a, b), leg in legs.items()] + [(at, at, skip) for at, skip in enumerate(skips)]
    model.add_circuit([*arcs, (end, start, True)])

    def length(a: int, b: int) -> int:
        return int(100 * earth.inv(places[a]["lon"], places[a]["lat"], places[b]["lon"], places[b]["lat"])[2])

    model.add(sum(length(*pair) * leg for pair, leg in legs.items()) <= 100 * reach)
    model.maximize(sum(round(places[at]["risk"]) * (1 - skip) for at, skip in enumerate(skips)))
    ours = set(itertools.pairwise([start, *planned["visited"], end]))
    for pair, leg in legs.items():
        model.add_hint(leg, pair in ours)
    for at, skip in enumerate(skips):
        model.add_hint(skip, at not in planned["visited"])
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = seconds
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
    solver.solve(model)
    return solver.objective_value, solver.best_objective_bound


def main(nodes: int, seconds: int, cases: int = 4) -> None:
    print("nodes  seed  range/km  CPU/s  visited  proven   risk  CP-SAT  bound")
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(cases):
            file, reach = Path(folder, "risk.asc"), [50_000, 80_000][seed // 2 % 2]
            write_risk(file, seed)
            planned, time = plan(file, nodes, reach)
            theirs = "{:7.0f} {:6.0f}".format(*bound(planned, reach, seconds)) if seconds else ""
            visited, is_proven = len(planned["visited"]), planned["proven_best"]
            ours = f"{time:6.2f} {visited:8} {is_proven!s:>7} {planned['risk']:6.0f}"
            print(f"{len(planned['nodes']):5} {seed:5} {reach / 1000:9.0f} {ours} {theirs}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
