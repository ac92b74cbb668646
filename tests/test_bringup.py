"""The package in launch/, as far as it can be tried without Nav2, RViz and `ros2 launch`."""

import json
import math
import subprocess

import numpy as np
import pytest
import yaml
from messages import fields, recorded, xyz
from product import ROOT, fieldtrial

CONFIG = ROOT / "launch/config"


@pytest.fixture(scope="module")
def share(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bringup")
    subprocess.run(
        ["cmake", "-S", ROOT / "launch", "-B", folder, f"-DCMAKE_INSTALL_PREFIX={folder}/i"], check=True
    )
    subprocess.run(["cmake", "--install", folder], check=True)
    assert (folder / "i/share/ament_index/resource_index/packages/fieldtrial_bringup").exists()
    return folder / "i/share/fieldtrial_bringup"


def parameters(node, *files):
    return json.loads(subprocess.check_output(["python3", ROOT / "tests/ros/parameters.py", node, *files]))


def metres(text):
    return float(text.removesuffix(" m"))


@pytest.mark.parametrize(("model", "stretch"), [("fed_alpha", 1), ("skid_robot", 1), ("tracked_robot", 1.3)])
@pytest.mark.long
def test_the_nav2_parameters_are_fitted_to_the_running_vehicle(share, tmp_path, model, stretch):
    vehicle = yaml.safe_load((ROOT / f"core/vehicles/models/{model}.yaml").read_text())
    tyre, boxes, axles = vehicle["tyre"], vehicle["body"], vehicle["axles"]
    boxes[-1]["width"] = f"{stretch * metres(boxes[-1]['width'])} m"
    own, fitted = tmp_path / "own.yaml", tmp_path / "fitted.yaml"
    own.write_text(json.dumps(vehicle))
    fit = f"python3 {share}/fit_nav2/fit.py {fitted}; exit 1"
    fieldtrial(
        "run",
        "nav2_course",
        f"--set=parameters.model={own}",
        "--out",
        tmp_path / "run",
        "--no-html",
        "--stack",
        fit,
    )
    files = [share / "config/nav2/common.yaml", share / "config/nav2/pure_pursuit.yaml", fitted]

    half_length = max(
        *(abs(metres(x)) for box in boxes for x in box["x"]),
        *(abs(metres(axle["x"])) + metres(tyre["radius"]) for axle in axles),
    )
    width = max(*(metres(box["width"]) for box in boxes), metres(axles[0]["track"]) + metres(tyre["width"]))
    for costmap in ("/local_costmap/local_costmap", "/global_costmap/global_costmap"):
        given = parameters(costmap, *files)
        corners = json.loads(given["footprint"])
        assert corners[0] == pytest.approx([half_length, width / 2], abs=0.01)
        assert given["inflation_layer.inflation_radius"] > math.hypot(*corners[0])
        assert given["use_sim_time"] and all(f"{layer}.plugin" in given for layer in given["plugins"])
        assert given["static_layer.map_topic"] == "/map" and "static_layer" in given["plugins"]

    measured = {test["name"]: test["value"] for test in fieldtrial("vehicle", "test", model).json["tests"]}
    radius = parameters("/planner_server", *files)["GridBased.minimum_turning_radius"]
    assert radius > measured["turning_diameter_cg"] / 2
    controller, navigator = parameters("/controller_server", *files), parameters("/bt_navigator", *files)
    assert controller["FollowPath.desired_linear_vel"] == 1.5
    # With a lookahead inside the tolerance, pure pursuit never starts. The bay allows 0.5 m.
    assert controller["goal_checker.xy_goal_tolerance"] < min(
        controller["FollowPath.min_lookahead_dist"], 0.25
    )
    assert controller["goal_checker.yaw_goal_tolerance"] < math.radians(15)
    assert navigator["default_server_timeout"] >= 1000
    assert navigator["default_nav_through_poses_bt_xml"] == str(share / "config/nav2/through_poses.xml")
    assert parameters("/navsat_transform", *files)["datum"] == pytest.approx([47.167, -88.504, 0])


def test_the_parameters_for_lidar_odometry_fit_what_the_preset_publishes(tmp_path):
    settings = [
        "ros=lio",
        "vehicles.ugv={model: skid_robot, driver: waypoint, speed: 1, route: [[0, 0], [9, 0]]}",
    ]
    walls = (
        "site.layers=[walls: {from: {line: [[-9, -9], [19, -9], [19, 9], [-9, 9], [-9, -9]]}, height: 9 m}]"
    )
    options = [f"--set={it}" for it in (*settings, walls, "time_limit=0.5")]
    listener = (
        f"cd {ROOT}/tests/ros && python3 -c 'from client import *; from sensor_msgs.msg import Imu; "
        """subscribe(Imu, "/imu/data"); executor.spin()'"""
    )
    run = (
        "run",
        "first_drive",
        "--record-sensors",
        "--no-html",
        "--out",
        tmp_path / "run",
        "--stack",
        listener,
    )
    fieldtrial(*run, *options)
    topics = recorded(tmp_path / "run")
    lio_sam, fast_lio = (parameters("/any", CONFIG / f"lio/{name}.yaml") for name in ("lio_sam", "fast_lio"))

    cloud, imu = topics[lio_sam["pointCloudTopic"]][-1], topics[lio_sam["imuTopic"]][-1]
    assert (fast_lio["common.lid_topic"], fast_lio["common.imu_topic"]) == ("/points", "/imu/data")
    points = fields(cloud)
    assert lio_sam["N_SCAN"] == fast_lio["preprocess.scan_line"] == points["ring"].max() + 1
    assert lio_sam["Horizon_SCAN"] == len(np.unique(points["time"]))
    assert points["time"].max() == pytest.approx(1 / fast_lio["preprocess.scan_rate"], rel=0.01)
    mounts = {
        edge.child_frame_id: xyz(edge.transform.translation) for edge in topics["/tf_static"][0].transforms
    }
    lidar_in_imu = mounts[lio_sam["lidarFrame"]] - mounts[imu.header.frame_id]
    assert fast_lio["mapping.extrinsic_T"] == pytest.approx(lidar_in_imu)
    assert lio_sam["extrinsicTrans"] == pytest.approx(-lidar_in_imu)


def test_a_fine_map_is_not_made_coarse_again_for_the_planner(share, tmp_path):
    fitted = tmp_path / "fitted.yaml"
    settings = ("--set=parameters.model=fed_alpha", "--set=ros={preset: nav2, map_resolution: 0.1 m}")
    fit = f"python3 {share}/fit_nav2/fit.py {fitted}; exit 1"
    fieldtrial("run", "nav2_course", *settings, "--out", tmp_path / "run", "--no-html", "--stack", fit)
    assert parameters("/global_costmap/global_costmap", fitted)["resolution"] == pytest.approx(0.1)
    assert not parameters("/planner_server", fitted)["GridBased.downsample_costmap"]


@pytest.mark.parametrize(
    ("mission", "localisation", "said"),
    [
        ("nav2_course", "gnss", "Leave out localisation:=gnss"),
        ("nav2_gnss", "simulator", "add localisation:=gnss"),
    ],
)
def test_a_localisation_that_does_not_fit_the_mission_is_named(share, tmp_path, mission, localisation, said):
    fit = f"python3 {share}/fit_nav2/fit.py --localisation {localisation} {tmp_path}/fitted.yaml; exit 1"
    assert (
        said
        in fieldtrial("run", mission, "--out", tmp_path / "run", "--no-html", "--stack", fit).json["reasons"][
            0
        ]
    )
