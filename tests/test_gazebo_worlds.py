"""The worlds of the BARN benchmark, against exact scans. These tests run only where their folder is."""

import csv
import json
import math
import os

import numpy as np
import pytest
from product import ROOT, fieldtrial
from rosbags.highlevel import AnyReader

FOLDER = ROOT.parent / "shared/barn"
if not FOLDER.is_dir():
    pytest.skip(f"there is no {FOLDER}", allow_module_level=True)
EXPECTED = list(csv.DictReader((FOLDER / "expected_worlds.csv").read_text().splitlines()))
# BARN_STEP=1 tries all 300.
NUMBERS = sorted({0, 150, 299, *range(0, 300, int(os.environ.get("BARN_STEP", "60")))})
CYLINDER = "<geometry><cylinder><radius>0.075</radius><length>1</length></cylinder></geometry>"


def world_file(folder, number):
    """The benchmark's own file if it is there, or else one that is written from the grid of its cylinders."""
    if (original := FOLDER / f"original/world_{number}.world").exists():
        return original
    rows = json.loads((FOLDER / "worlds.jsonl").read_text().splitlines()[number])["rows"]
    models = [
        f"<model name='c{row}_{column}'><static>1</static><pose>{0.15 * column - 4.425} {0.15 * row + 0.075}"
        f" 0 0 0 0</pose><link name='l'><collision name='c'>{CYLINDER}</collision></link></model>"
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells)
        if cell == "#"
    ]
    (folder / "a.world").write_text(f"<sdf version='1.6'><world name='w'>{''.join(models)}</world></sdf>")
    return folder / "a.world"


@pytest.mark.parametrize("number", NUMBERS)
def test_the_scan_at_the_start(tmp_path, number):
    half = 2.35619
    scan = {"columns": 720, "first_angle": f"{-half} rad", "field_of_view": f"{2 * half} rad"}
    scan |= {"range": [0.1, 30], "instant": True, "mount": {"x": 0.055, "z": 0.3}}
    vehicle = {"model": "jackal", "driver": "waypoint", "speed": 1, "sensors": [{"scan": scan}]}
    vehicle |= {"route": [[-2.25, 3], [-2.25, 13]], "heading": f"{math.pi / 2 - 1.57} rad"}
    layers = [{"gazebo": str(world_file(tmp_path, number))}]
    site = {"origin": {"lat": 0, "lon": 10}, "generate": {"size": [80, 80]}, "layers": layers}
    mission = {"version": 1, "site": site, "vehicles": {"ugv": vehicle}, "time_limit": 0.2}
    (tmp_path / "mission.yaml").write_text(json.dumps(mission))
    result = fieldtrial("run", "mission.yaml", "--out=run", "--no-html", "--record-sensors", cwd=tmp_path)
    assert result.status == 1 and "left out" not in result.messages
    with AnyReader([tmp_path / "run/record.mcap"]) as reader:
        topic, _, data = next(reader.messages([it for it in reader.connections if it.topic == "/ugv/scan"]))
        ranges = reader.deserialize(data, topic.msgtype).ranges
    hits = ranges[np.isfinite(ranges)]
    assert len(hits) == pytest.approx(int(EXPECTED[number]["scan_hits"]), abs=1)
    assert hits.sum() == pytest.approx(float(EXPECTED[number]["scan_sum_m"]), rel=0.005)
    if number == 0:
        assert fieldtrial("replay", "run", cwd=tmp_path).json["digest"] == result.json["digest"]
