"""What Nav2 is told, and what is said of it, tried with a stand-in. test_nav2.py tries the real one."""

import json
import subprocess
from pathlib import Path

import pytest
from product import ROOT, fieldtrial, finish, start

pytestmark = pytest.mark.real_time

FAKE_NAV2 = f"python3 {ROOT}/tests/ros/fake_nav2.py"
COURSE = {
    "version": 1,
    "site": {
        "origin": {"lat": 47, "lon": -88},
        "generate": {"size": [120, 60]},
        "layers": [{"speed_zone": {"from": {"rectangle": [[18, -9], [21, 9]]}, "limit": 2}}],
    },
    "vehicles": {
        "ugv": {
            "model": "fed_alpha",
            "driver": "ros",
            "route": [[x, x * x / 200] for x in range(0, 32, 2)],
            "speed": 4,
        }
    },
    "events": [
        {"when": {"time": 0}, "do": [{"wait": "ugv"}]},
        {"when": {"time": 2}, "do": [{"resume": "ugv"}]},
    ],
    "time_limit": 40,
    "ros": {"preset": "nav2"},
}
RUN = ("run", "course.yaml", "--out", "run", "--no-html")


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("course.yaml").write_text(json.dumps(COURSE))


@pytest.mark.parametrize(
    ("served", "goals"),
    [
        ("navigate_through_poses", "null"),
        ("navigate_to_pose", "null"),
        ("follow_path", "follow_path"),
        ("goal_pose", "goal_pose"),
    ],
)
def test_it_waits_at_the_start_and_then_drives_close_waypoints_through_a_speed_zone(served, goals):
    result = fieldtrial(*RUN, "--set", f"ros.goals={goals}", "--rate", 2, "--stack", f"{FAKE_NAV2} {served}")
    assert result.status == 0, result.json["reasons"]
    aids = ["ground_removed_scan", "ideal_odometry", "planar_odometry", "prior_map", "zone_speed_limit"]
    assert result.json["aids"] == aids
    has_fallen_back = any("goals go to /navigate_to_pose" in it for it in result.json["warnings"])
    assert has_fallen_back == (served == "navigate_to_pose")
    assert result.metric("route_time") > 2 + 28 / 4


def test_lock_step_is_refused_at_once():
    for command in (RUN, ("check", "course.yaml")):
        result = fieldtrial(*command, "--set", "ros.lock_step=100 ms")
        assert result.status == 2 and "Nav2 cannot run in lock-step" in result.messages
    assert not Path("run").exists()


@pytest.mark.parametrize("started_by_hand", [False, True])
def test_a_stack_that_gives_up_its_goals_is_quoted(started_by_hand):
    command = f"{FAKE_NAV2} broken"
    stack = subprocess.Popen(command.split()) if started_by_hand else None
    try:
        result = finish(start(*RUN, "--wait-for-stack", 15, *(() if stack else ("--stack", command))))
    finally:
        if stack:
            stack.kill()
            stack.wait()
    (reason,) = result.json["reasons"]
    assert result.status == 3 and "the costmap is blocked" in reason
    assert any(
        "error code 305 (the planner finds the vehicle in an obstacle)" in it
        for it in result.json["warnings"]
    )
    assert "goal_pose" not in reason + result.messages


def test_a_stack_that_cannot_start_is_quoted():
    result = fieldtrial(*RUN, "--stack", "echo starting; python3 -c 'import no_such_package'")
    assert result.status == 3 and "No module named 'no_such_package'" in result.json["reasons"][0]


def test_a_stack_that_only_turns_on_the_spot_is_said_to():
    turn = f"""cd {ROOT}/tests/ros && python3 -c '
from client import executor, node
from geometry_msgs.msg import Twist, Vector3
commands = node.create_publisher(Twist, "/cmd_vel", 1)
node.create_timer(0.02, lambda: commands.publish(Twist(angular=Vector3(z=0.5))))
executor.spin()'"""
    settings = ["vehicles.ugv.model=skid_robot", "vehicles.ugv.speed=1", "time_limit=13"]
    result = fieldtrial(*RUN, *(f"--set={it}" for it in settings), "--rate", 4, "--stack", turn)
    said = "`ugv` has stayed in one place since 2 s, 4.0 m from waypoint 3, which is due"
    assert any(said in it and "only ask it to turn on the spot" in it for it in result.json["warnings"])
