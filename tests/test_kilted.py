"""A Kilted client on a bridge of another distribution. `make test` sets it up in target/kilted."""

import shlex
from pathlib import Path

import pytest
from product import ROOT, fieldtrial

pytestmark = pytest.mark.real_time

# None of the sourced ROS 2 may leak into it.
SOURCED = ["AMENT_PREFIX_PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH", "ROS_DISTRO"]
KILTED = ["env", *(f"--unset={name}" for name in SOURCED), ROOT / "target/kilted/bin/python"]


@pytest.mark.long
def test_a_kilted_node_that_sends_stamped_twists_meets_the_bound_of_a_jazzy_one(mission):
    stack = shlex.join(map(str, [*KILTED, ROOT / "tests/ros/stamped_follower.py"]))
    result = fieldtrial(
        "run", mission, "--set", "vehicles.ugv.driver=ros", "--out", "run", "--no-html", "--stack", stack
    )
    assert "rclpy 9.1.2" in Path("run/stack.log").read_text()
    assert (result.status, result.json["aids"]) == (0, ["ideal_odometry"]), result.messages
    assert result.metric("route_deviation_mean") < 0.5
