"""A test that gates a commit: pytest examples/pytest_gate"""

import math
from pathlib import Path

import pytest

import fieldtrial


def follow_route(robot: fieldtrial.Connection) -> None:
    """Steers towards the point of the route that is 10 m ahead. Import your own stack in place of this."""
    route, own = robot.array("route"), robot.odometry()
    nearest = min(range(len(route)), key=lambda index: math.dist(route[index, :2], (own.x, own.y)))
    x, y, _ = route[min(nearest + 10, len(route) - 1)]
    bearing = math.atan2(y - own.y, x - own.x) - own.yaw
    speed = robot.read("target_speed").data
    robot.drive(speed, 2 * speed * math.sin(bearing) / 10)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_stack_completes_its_route(seed: int, tmp_path: Path) -> None:
    settings = {"vehicles.ugv.driver": "ros", "vehicles.ugv.sensors": ["odometry"]}
    report = fieldtrial.run("first_drive", seed, tmp_path, stack=follow_route, settings=settings, html=False)
    assert report["verdict"] == "pass", str(report)
    assert report.metric("route_deviation_mean") < 1
    assert "true_state" not in report["aids"]
