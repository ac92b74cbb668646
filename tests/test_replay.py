"""A run's folder is enough to score and to replay it, and a change to it is noticed."""

import hashlib
import json
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from hillside import CELLS, CRS, SOUTH, WEST, write_raster
from product import ROOT, fieldtrial, finish, gdal, start

LAYERS = """\
  layers:
    - imagery: photo.tif
    - surface: {from: classes.tif, classes: {0: grass, 1: gravel}}
    - soil: {from: {file: classes.tif, values: [0]}, is: sandy_loam}
    - trees: {from: wood.shp, canopy: {file: canopy.tif, above: ground}}
    - objects: {from: {file: wood.shp}, model: wedge.obj, density: 50 /ha}
    - ruts: {file: ruts.tif}
events:
  - when: {time: 1 s}
    do:
      - layer: {rocks: {from: wood.shp, density: 300 /ha}}
      - layer: {surface: {from: classes.tif, classes: {0: sand, 1: asphalt}}}
vehicles:"""
SHORT = ("--set", "time_limit=3 s")


def add_every_kind_of_file(mission):
    east, south = np.meshgrid(np.arange(CELLS), np.arange(CELLS))
    write_raster("photo.tif", (east * 7 + south * 3) % 256, "-ot", "Byte")
    write_raster("classes.tif", east // 5 % 2)
    write_raster("canopy.tif", 5 + east / 20)
    write_raster("ruts.tif", 0.05 * ((abs(east - 64) < 2) & (abs(south - 139) < 3)))
    ring = ", ".join(f"{WEST + x} {SOUTH + y}" for x, y in [(60, 80), (90, 85), (80, 120), (60, 80)])
    Path("wood.csv").write_text(f'id,WKT\n1,"POLYGON (({ring}))"\n')
    gdal("ogr2ogr", "-a_srs", CRS, "wood.shp", "wood.csv")
    Path("wedge.obj").write_text("v -1 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\nf 2 3 4\n")
    shutil.copy(ROOT / "core/vehicles/models/fed_alpha.yaml", "truck.yaml")
    mission.write_text(mission.read_text().replace("vehicles:", LAYERS).replace("fed_alpha", "truck.yaml"))


@pytest.fixture
def run(mission):
    fieldtrial("run", mission, "--out", "run", "--no-html", *SHORT)
    return Path("run")


def test_a_moved_run_replays_after_every_input_is_deleted(mission, tmp_path_factory, monkeypatch):
    add_every_kind_of_file(mission)
    first = fieldtrial("run", "mission.yaml", "--out", "run", "--seed", 9, *SHORT)
    assert first.status == 1, first.messages
    files = json.loads(Path("run/inputs.json").read_text())["files"]
    used = "mission.yaml dem.tif route.kml photo.tif classes.tif canopy.tif ruts.tif wedge.obj truck.yaml"
    shapefile = ["wood.shp", "wood.dbf", "wood.prj", "wood.shx"]
    assert {file["path"]: file["sha256"] for file in files} == {
        name: hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in used.split() + shapefile
    }

    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    shutil.move(mission.parent / "run", "moved")
    shutil.rmtree(mission.parent)
    again = fieldtrial("replay", "moved", "--threads", 3)
    assert (again.status, again.json) == (1, first.json), again.messages
    assert f"matches the record. Its digest is {first.json['digest']}" in again.messages
    assert fieldtrial("score", "moved").json == first.json


def test_a_file_that_takes_a_bundled_missions_name_is_not_replayed(tmp_path):
    first = fieldtrial("run", "first_drive", "--out", "run", "--no-html", *SHORT, cwd=tmp_path)
    (tmp_path / "first_drive").write_text("version: 1\n")
    assert fieldtrial("replay", "run", cwd=tmp_path).json == first.json


@pytest.mark.parametrize("setting", ["vehicles.ugv.speed=1", "vehicles.ugv.sensors.1.camera.width=100"])
def test_a_replay_that_differs_says_so(run, setting):
    inputs = json.loads((run / "inputs.json").read_text())
    inputs["settings"].append(setting)
    (run / "inputs.json").write_text(json.dumps(inputs))
    result = fieldtrial("replay", run)
    assert (result.status, result.json["verdict"]) == (3, "invalid")
    recorded = json.loads((run / "report.json").read_text())["digest"]
    assert (
        f"differs from the record (its digest is {result.json['digest']}, not {recorded})" in result.messages
    )


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("world.bin", lambda data: data[: len(data) // 2], "damaged"),
        ("world.bin", lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "damaged"),
        ("world.bin", lambda data: b"", "damaged"),
        ("world.bin", lambda data: data[:16] + b"\x63" + data[17:], "version 99; upgrade"),
        ("inputs.json", lambda data: data[:-9], "damaged"),
        ("inputs.json", lambda data: b'{"version": 99}', "version 99; upgrade"),
    ],
)
def test_a_damaged_or_newer_file_is_named(run, name, change, message):
    (run / name).write_bytes(change((run / name).read_bytes()))
    result = fieldtrial("replay", run)
    assert result.status == 2 and name in result.messages and message in result.messages


@pytest.mark.real_time
def test_a_killed_run_is_scored_and_replayed_as_far_as_it_got(mission):
    slow = ("--set", "vehicles.ugv.speed=0.1", "--set", "time_limit=1 h", "--set", "vehicles.ugv.sensors=[]")
    process = start("run", mission, "--out", "run", "--rate", 50, *slow)
    record = Path("run/record.mcap")
    while process.poll() is None and not (record.exists() and record.stat().st_size > 150_000):
        time.sleep(0.01)
    process.kill()
    process.communicate()
    scored, replayed = fieldtrial("score", "run"), fieldtrial("replay", "run")
    assert (scored.status, scored.json["digest"]) == (3, None) and scored.json["sim_time_s"] > 5
    assert replayed.json == scored.json and "matches the record to" in replayed.messages


@pytest.mark.real_time
def test_a_stacks_run_replays_with_no_stack(mission):
    stack = shlex.join(["python3", str(ROOT / "examples/route_follower.py")])
    first = fieldtrial(
        "run",
        mission,
        "--out",
        "run",
        "--set",
        "vehicles.ugv.driver=ros",
        "--stack",
        stack,
        "--no-html",
        *SHORT,
    )
    assert first.metric("distance_travelled") > 1, first.messages
    assert fieldtrial("replay", "run", env={}).json == first.json


@pytest.mark.long
def test_100_fresh_processes_on_1_to_16_threads_under_load_agree(mission):
    sensors = "[{lidar: {noise: 2 cm}}, {camera: {width: 64, height: 36, noise: 0.02}}, imu, gnss]"
    options = ("--set", "time_limit=0.5 s", "--set", f"vehicles.ugv.sensors={sensors}", "--no-html")
    reports = []
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as load:
        try:
            for batch in range(10):
                threads = [1 + (10 * batch + index) % 16 for index in range(10)]
                processes = [start("run", mission, "--threads", count, *options) for count in threads]
                reports += [finish(process).json for process in processes]
        finally:
            load.kill()
    assert reports[0]["digest"] and reports == [reports[0]] * 100


def test_the_resolved_mission_runs_the_same_on_its_own(tmp_path):
    options = ("--no-html", "--set", "time_limit=8 s")
    first = fieldtrial("run", "threat_signal", "--seed", 4, "--out", "run", *options, cwd=tmp_path)
    assert "$" not in (tmp_path / "run/mission.resolved.yaml").read_text()
    assert fieldtrial("run", "run/mission.resolved.yaml", "--no-html", cwd=tmp_path).json == first.json


def test_a_scripted_mission_replays_with_its_actors_and_reports(tmp_path):
    first = fieldtrial("run", "find_and_report", "--out", "run", "--no-html", cwd=tmp_path)
    assert (first.status, fieldtrial("replay", "run", cwd=tmp_path).json) == (0, first.json)


def test_a_run_whose_terms_name_no_vehicle_is_refused_and_does_not_pass(mission):
    fieldtrial("run", mission, "--out", "run", "--no-html", "--set", "time_limit=0.1")
    terms = Path("run/run.json")
    terms.write_text(json.dumps(json.loads(terms.read_text()) | {"tasks": []}))
    result = fieldtrial("score", "run")
    assert result.status == 2 and "names no vehicle" in result.messages
