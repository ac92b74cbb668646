"""The package in launch/, as far as it can be tried without Nav2, RViz and `ros2 launch`."""

import json
import math
import subprocess
from xml.etree import ElementTree

import pytest
import yaml
from product import ROOT, fieldtrial

PACKAGE = ROOT / "launch"


def parameters(node, model):
    files = [PACKAGE / f"config/nav2/{name}.yaml" for name in ("common", model)]
    return json.loads(subprocess.check_output(["python3", ROOT / "tests/ros/parameters.py", node, *files]))


def metres(text):
    return float(text.removesuffix(" m"))


def test_it_installs_where_ament_finds_it(tmp_path):
    subprocess.run(
        ["cmake", "-S", PACKAGE, "-B", tmp_path, f"-DCMAKE_INSTALL_PREFIX={tmp_path}/i"], check=True
    )
    subprocess.run(["cmake", "--install", tmp_path], check=True)
    share = tmp_path / "i/share"
    assert (share / "ament_index/resource_index/packages/fieldtrial_bringup").exists()
    launch_file = ElementTree.parse(share / "fieldtrial_bringup/launch/nav2.launch.xml")
    started = {node.get("exec") for node in launch_file.iter("node")} - {"lifecycle_manager"}
    assert started == set(parameters("/lifecycle_manager_navigation", "fed_alpha")["node_names"])


@pytest.mark.parametrize("model", ["fed_alpha", "skid_robot", "tracked_robot"])
def test_the_nav2_parameters_fit_the_vehicle(model):
    vehicle = yaml.safe_load((ROOT / f"vehicles/models/{model}.yaml").read_text())
    tyre, boxes, axles = vehicle["tyre"], vehicle["body"], vehicle["axles"]
    half_length = max(
        *(abs(metres(x)) for box in boxes for x in box["x"]),
        *(abs(metres(axle["x"])) + metres(tyre["radius"]) for axle in axles),
    )
    width = max(*(metres(box["width"]) for box in boxes), metres(axles[0]["track"]) + metres(tyre["width"]))
    for costmap in ("/local_costmap/local_costmap", "/global_costmap/global_costmap"):
        given = parameters(costmap, model)
        corners = json.loads(given["footprint"])
        assert corners[0] == pytest.approx([half_length, width / 2], abs=0.01)
        assert given["inflation_layer.inflation_radius"] > math.hypot(*corners[0])
        assert given["use_sim_time"] and all(f"{layer}.plugin" in given for layer in given["plugins"])

    measured = {test["name"]: test["value"] for test in fieldtrial("vehicle", "test", model).json["tests"]}
    radius = parameters("/planner_server", model)["GridBased.minimum_turning_radius"]
    assert radius > measured["turning_diameter_cg"] / 2
    assert (
        parameters("/controller_server", model)["FollowPath.desired_linear_vel"] < measured["top_speed"] / 3.6
    )
