"""Real rclpy nodes at the wheel. Run these in `scripts/in-private-network`, with ROS 2 sourced."""

import json
import os
import shlex
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hillside import above_sea, heights_above_file
from messages import Frames, stamp, xyz
from product import ROOT, fieldtrial

pytestmark = pytest.mark.real_time

ROS_DRIVES = ("--set", "vehicles.ugv.driver=ros", "--out", "run")


def drive(mission, script, *arguments, options=(), html=False):
    stack = shlex.join(["python3", str(ROOT / script), *arguments])
    return fieldtrial(
        "run", mission, *ROS_DRIVES, "--stack", stack, *(() if html else ["--no-html"]), *options
    )


def drive_constantly(mission, form, *options):
    return drive(
        mission,
        "tests/ros/constant_driver.py",
        form,
        options=("--set", "vehicles.ugv.sensors=[odometry]", *options),
    )


@pytest.mark.long
def test_a_node_that_knows_only_the_topics_passes(mission):
    result = drive(mission, "examples/route_follower.py", html=True)
    assert (result.status, result.json["aids"]) == (0, ["ideal_odometry"]), result.messages
    assert result.metric("route_deviation_mean") < 0.5


def test_a_node_that_leaves_the_route_fails_with_the_reason(mission):
    result = drive_constantly(mission, "reverse", "--rate", 2)
    assert result.status == 1
    assert "did not reach waypoint 2" in result.json["reasons"][0]
    assert "went off the terrain" in result.json["reasons"][-1]


@pytest.mark.parametrize("form", ["twist", "stamped", "best_effort", "pedals", "ackermann", "goal", "path"])
def test_every_form_of_command_drives(mission, form):
    result = drive_constantly(mission, form, "--set", "time_limit=4 s")
    assert result.status == 1 and result.metric("distance_travelled") > 5, result.messages
    assert ("built_in_driver" in result.json["aids"]) == (form in ("goal", "path"))
    (traffic,) = result.json["link"]["vehicles"]
    assert traffic["commands"] > 1 and traffic["command_rate_hz"] > 0 and result.json["link"]["lag_s"] >= 0


def test_with_no_stack_the_run_is_invalid_after_the_stated_wait(mission):
    result = fieldtrial("run", mission, *ROS_DRIVES, "--wait-for-stack", "1s")
    assert (result.status, result.json["verdict"], result.json["sim_time_s"]) == (3, "invalid", 0)
    assert "Waiting up to 1 s" in result.messages and "no stack came" in result.json["reasons"][0]


def test_a_stack_that_cannot_start_is_named_with_its_log(mission):
    result = fieldtrial("run", mission, *ROS_DRIVES, "--stack", "echo no such package; exit 4")
    assert result.status == 3 and "stack.log" in result.json["reasons"][0]
    assert Path("run/stack.log").read_text() == "no such package\n"


def test_a_bridge_without_its_ros_says_what_to_source(mission):
    result = fieldtrial("run", mission, *ROS_DRIVES, "--wait-for-stack", 1, env={"PATH": os.environ["PATH"]})
    assert result.status == 3 and "Source the ROS 2" in result.json["reasons"][0]


def test_what_a_moving_stack_hears_agrees_with_the_elevation_file(mission):
    result = drive(mission, "tests/ros/listener.py", "heard.json")
    heard = vars(json.loads(Path("heard.json").read_text(), object_hook=lambda keys: SimpleNamespace(**keys)))
    origin, frames = heard["/map_origin"], Frames([*heard["all /tf"], heard["/tf_static"]])
    assert [origin.latitude, origin.longitude, pytest.approx(above_sea(origin), abs=0.002)] == list(
        result.json["origin"].values()
    )

    points = frames.cloud_in_map(heard["/ugv/lidar/points"])
    assert len(points) > 8000 and np.abs(heights_above_file(points, origin, "dem.tif")).max() < 0.05
    route = np.array([xyz(step.pose.position) for step in heard["/ugv/route"].poses])
    assert np.abs(heights_above_file(route, origin, "dem.tif")).max() < 0.05

    odometry = heard["/ugv/odom"]
    base_link = frames.in_map(np.zeros(3), odometry.child_frame_id, stamp(odometry))
    assert base_link == pytest.approx(xyz(odometry.pose.pose.position))

    image, info = heard["/ugv/camera/image_raw"], heard["/ugv/camera/camera_info"]
    assert image.header == info.header and len(image.data) == info.width * info.height * 3
    # The top of the picture is up, and so sky.
    eye, upward = frames.in_map(np.array([[0.0, 0, 0], [0, -1, 0]]), image.header.frame_id, stamp(image))
    assert (upward - eye)[2] > 0.9 and image.data[2] > image.data[0]


def test_rclpy_reads_every_other_sensor_and_wakes_those_on_demand(mission):
    sensors = "[odometry, imu, gnss, {scan: {on_demand: true}}, {depth_camera: {width: 8, on_demand: true}}]"
    result = drive(
        mission, "tests/ros/sensor_reader.py", options=("--set", f"vehicles.ugv.sensors={sensors}")
    )
    heard = json.loads(Path("run/stack.log").read_text())
    assert heard == {
        "gravity": 10,
        "latitude": round(result.json["origin"]["lat"], 3),
        "rays": 720,
        "depth": "32FC1",
    }
