"""Aircraft and underwater vehicles, commanded from rclpy."""

import json
import shlex
from pathlib import Path

import pytest
from product import ROOT, fieldtrial

MISSION = """
version: 1
site: {origin: {lat: 36.6, lon: -121.9}, generate: {size: [3 km, 3 km], elevation: %s}, resolution: 50 m}
vehicles:
  it: {driver: ros, %s}
ros: {lock_step: 200 ms}
time_limit: 3 min
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def steer(ground, vehicle, gain):
    Path("mission.yaml").write_text(MISSION % (ground, vehicle))
    stack = shlex.join(["python3", str(ROOT / "tests/ros/craft_driver.py"), str(gain)])
    result = fieldtrial("run", "mission.yaml", "--stack", stack, "--no-html", "--out", "run")
    assert result.status == 0 and "built_in_driver" not in result.json["aids"], result.messages
    return result


@pytest.mark.parametrize(
    ("vehicle", "gain"),
    [
        ("model: quadrotor, speed: 3, route: [[0, 0], [20, 0, 8], [20, 25, 3]]", 1),
        ("model: pioneer, speed: 65 kt, reach: 20 m, route: [[-1200, 0], [0, 0, 50], [800, 500, 90]]", 0.2),
    ],
    ids=["quadrotor", "pioneer"],
)
def test_twists_take_an_aircraft_off_the_ground_and_through_goals_in_the_air(vehicle, gain):
    assert steer(100, f"{vehicle}, sensors: [odometry]", gain).metric("waypoints_reached") == 3


def test_twists_dive_a_hull_whose_sensors_say_where_it_is():
    route = "[{x: 0, y: 0, depth: 0}, [60, 0], [90, 30]]"
    sensors = "[odometry, pressure, gnss, dvl, profiling_sonar]"
    steer(-30, f"model: remus_100, speed: 1.4, depth: 8 m, route: {route}, sensors: {sensors}", 0.2)
    lines = Path("run/stack.log").read_text().splitlines()
    first, *_, last = (json.loads(line) for line in lines if line.startswith("{"))
    assert (first["fix"], last["fix"]) == (0, -1)
    assert last["pressure"] == pytest.approx(101_325 + 1025 * 9.80665 * 8, abs=3000)
    assert (last["altitude"], last["nadir"], last["speed"]) == pytest.approx((22, 22, 1.4), rel=0.05)


@pytest.mark.parametrize("mission", ["quadrotor_rings", "pioneer_patrol", "auv_survey"])
def test_each_kind_is_saved_under_way_and_resumed_to_the_same_end(mission):
    options = ("--no-html", "--set", "time_limit=60 s")
    fieldtrial("run", mission, "--out", "saved", "--save-at", 35, *options)
    resumed = fieldtrial("resume", "saved", "--no-html")
    assert resumed.json == fieldtrial("run", mission, *options).json and resumed.json["sim_time_s"] == 60
