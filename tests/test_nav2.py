"""Real Nav2, ros2_control, robot_localization and rosbag2, where the sourced ROS 2 has them, in real time."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from product import ROOT, TIMEOUT, fieldtrial

pytestmark = pytest.mark.real_time

COURSES = ROOT / "tests/nav2"
LAUNCH = "ros2 launch fieldtrial_bringup nav2.launch.xml"


def needs(package):
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(":")
    found = any(Path(it, "share/ament_index/resource_index/packages", package).exists() for it in prefixes)
    return pytest.mark.skipif(not (found and shutil.which("ros2")), reason=f"{package} is not installed")


@pytest.fixture(autouse=True)
def bringup(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    subprocess.run(
        ["cmake", "-S", ROOT / "launch", "-B", "build", "-DCMAKE_INSTALL_PREFIX=install"], check=True
    )
    subprocess.run(["cmake", "--install", "build"], check=True)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "install"), prepend=":")


def run(mission, *settings, arguments=""):
    options = [f"--set={setting}" for setting in settings]
    return fieldtrial("run", mission, *options, "--no-html", "--stack", f"{LAUNCH} {arguments}")


@needs("nav2_bt_navigator")
def test_the_bundled_course_passes_as_typed():
    result = fieldtrial("run", "nav2_course", "--stack", LAUNCH)
    assert result.status == 0, result.json["reasons"]


@needs("robot_localization")
@needs("nav2_bt_navigator")
def test_it_passes_on_noisy_sensors_under_robot_localization():
    result = run(
        "nav2_gnss", "parameters.model=tracked_robot", "parameters.speed=2.5", arguments="localisation:=gnss"
    )
    assert result.status == 0, result.json["reasons"]
    assert not {"ideal_odometry", "ideal_gnss", "ideal_imu"} & set(result.json["aids"])


@needs("nav2_mppi_controller")
@pytest.mark.parametrize(
    ("course", "controller"),
    [("wait_at_start", "pure_pursuit"), ("parking", "pure_pursuit"), ("obstacle_field", "mppi")],
)
def test_it_drives_a_steered_vehicle(course, controller):
    truck = ("parameters.model=fed_alpha", "parameters.speed=20 km/h")
    result = run(COURSES / f"{course}.yaml", *truck, arguments=f"controller:={controller}")
    assert result.status == 0, result.json["reasons"]


@needs("nav2_bt_navigator")
def test_close_waypoints_take_little_longer_than_with_the_built_in_driver():
    course, truck = (
        COURSES / "close_waypoints.yaml",
        ("parameters.model=fed_alpha", "parameters.speed=20 km/h"),
    )
    built_in = fieldtrial("run", course, *(f"--set={it}" for it in (*truck, "vehicles.ugv.driver=waypoint")))
    assert run(course, *truck).metric("route_time") < 1.5 * built_in.metric("route_time")


@needs("diff_drive_controller")
@needs("joint_state_topic_hardware_interface")
def test_a_robots_own_controller_drives_its_wheels():
    rover = ROOT / "examples/rover"
    ugv = {
        "model": {"file": str(rover / "rover.urdf.xacro"), "args": {"ros2_control": "true"}},
        "driver": "ros",
        "sensors": ["odometry"],
        "route": [[0, 0], [8, 0], [12, 6]],
        "speed": 1,
    }
    stack = f"ros2 launch {rover}/control.launch.xml & python3 {ROOT}/tests/ros/stamped_follower.py"
    result = fieldtrial(
        "run",
        "first_drive",
        f"--set=vehicles.ugv={json.dumps(ugv)}",
        "--trust",
        "--no-html",
        "--stack",
        stack,
    )
    assert result.status == 0, result.json["reasons"]


@needs("ros2bag")
def test_rosbag2_plays_a_record_and_latches_what_is_static():
    fieldtrial(
        "run", "first_drive", "--out", "run", "--record-sensors", "--set=time_limit=30", "--set=ros=nav2"
    )
    with subprocess.Popen(["ros2", "bag", "play", "run/record.mcap"], stdin=subprocess.DEVNULL) as player:
        try:
            heard = subprocess.check_output(
                ["python3", ROOT / "tests/ros/late_subscriber.py"], timeout=TIMEOUT, text=True
            )
        finally:
            player.terminate()
    assert {"truth/ugv", "scan", "ground"} <= set(heard.split())
