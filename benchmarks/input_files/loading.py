"""How the time and the memory of loading grow with the size of an OpenStreetMap file and of a table.

After `make test`, run `target/tools/bin/python benchmarks/input_files/loading.py`. It needs GNU time.
"""

import json
import math
import os
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

FIELDTRIAL = Path(__file__).resolve().parent.parent.parent / "target/release/fieldtrial"
LAT, LON = 47.0, 8.0
# In degrees: about 40 m.
SPACING = 5e-4
CORNERS = 8


def grid(count: int) -> Iterator[tuple[float, float]]:
    """Places round the site, as densely whatever their number, so that the same ones are on it."""
    side = math.isqrt(count)
    for index in range(side * side):
        yield LAT + (index // side - side // 2) * SPACING, LON + (index % side - side // 2) * SPACING


def map_lines(count: int) -> Iterator[str]:
    chance = random.Random(1)
    for index, (lat, lon) in enumerate(grid(count)):
        for corner in range(CORNERS):
            angle, radius = math.tau * corner / CORNERS, chance.uniform(4e-5, 8e-5)
            x, y = lon + radius * math.cos(angle), lat + radius * math.sin(angle)
            yield f"n{index * CORNERS + corner + 1} x{x:.7f} y{y:.7f}\n"
    for index, _ in enumerate(grid(count)):
        nodes = ",".join(f"n{index * CORNERS + corner % CORNERS + 1}" for corner in range(CORNERS + 1))
        tags = f"building=yes,height={chance.randint(3, 30)},ref={chance.getrandbits(40)}"
        yield f"w{index + 1} T{tags} N{nodes}\n"


def buildings(count: int) -> tuple[Path, dict[str, object]]:
    file = Path("map.osm.pbf")
    command = ["osmium", "cat", "-F", "opl", "-", "-O", "-o", str(file)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as osmium:
        assert osmium.stdin
        osmium.stdin.writelines(map_lines(count))
    return file, {"layers": [{"buildings": {"from": str(file)}}]}


def trees(count: int) -> tuple[Path, dict[str, object]]:
    file = Path("trees.csv")
    file.write_text("lat,lon,height\n" + "".join(f"{lat:.7f},{lon:.7f},12\n" for lat, lon in grid(count)))
    return file, {"layers": [{"trees": {"from": str(file), "height": {"attribute": "height", "unit": "m"}}}]}


def track(count: int) -> tuple[Path, dict[str, object]]:
    """Laps of a circle, logged every 5 cm."""
    file, angles = Path("track.csv"), [step / 2000 for step in range(count)]
    rows = (f"{at},{LAT + 9e-4 * math.sin(at):.9f},{LON + 1.3e-3 * math.cos(at):.9f}\n" for at in angles)
    file.write_text("time,lat,lon\n" + "".join(rows))
    return file, {}


def load(file: Path, keys: dict[str, object]) -> tuple[float, float]:
    """The processor time in seconds, and the peak memory in MB."""
    site = {"origin": {"lat": LAT, "lon": LON}, "generate": {"size": [900, 900]}, **keys}
    route = [[15, 25], [25, 25]] if keys else str(file)
    vehicle = {"model": "skid_robot", "driver": "waypoint", "speed": 1, "route": route}
    mission = {"version": 1, "time_limit": "24 h", "site": site, "vehicles": {"ugv": vehicle}}
    Path("mission.yaml").write_text(json.dumps(mission))
    # GNU time starts small. A child of this process would count its parent's memory.
    command = ["/usr/bin/time", "-o", "usage", "-f", "%U %S %M", str(FIELDTRIAL), "check", "mission.yaml"]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    user, system, kibibytes = map(float, Path("usage").read_text().split())
    return user + system, kibibytes * 1024 / 1e6


def compare(make: Callable[[int], tuple[Path, dict[str, object]]], count: int) -> None:
    figures = []
    for size in (count // 10, count):
        file, keys = make(size)
        seconds, memory = min(load(file, keys) for _ in range(3))
        figures.append((seconds, memory))
        print(f"{size} in {file}, {file.stat().st_size / 1e6:.0f} MB: {seconds:.2f} s, {memory:.0f} MB")
    time_ratio, memory_ratio = (large / small for small, large in zip(*figures, strict=True))
    print(
        f"Ten times the file takes {time_ratio:.1f} times the time, and {memory_ratio:.1f} times the memory."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        compare(buildings, 2_500_000)
        compare(trees, 1_000_000)
        compare(track, 1_000_000)
