"""The three demonstrations, driven by the reference stack over ROS 2, in lock-step."""

import json
import shlex

import pytest
from messages import recorded
from product import ROOT, fieldtrial

TASKS = {"demo_navigate": "navigate", "demo_follow": "follow", "demo_follow_avoid": "both"}


def demonstrate(name, folder, **changes):
    mission = folder / "mission.yaml"
    profile = ROOT / f"missions/profiles/{name}.yaml"
    mission.write_text(json.dumps({"version": 1, "include": [str(profile)], **changes}))
    stack = shlex.join(["python3", str(ROOT / "examples/reference_stack"), TASKS[name]])
    return fieldtrial("run", mission, "--stack", stack, "--out", folder / "run", "--no-html")


def speeds(folder, vehicle):
    """In km/h."""
    return [3.6 * state.twist.twist.linear.x for state in recorded(folder / "run")[f"/truth/{vehicle}"]]


@pytest.mark.parametrize("name", TASKS)
@pytest.mark.long
def test_the_reference_stack_passes_by_its_own_sensors(name, tmp_path):
    result = demonstrate(name, tmp_path)
    assert (result.status, result.json["score"]) == (0, 100), result.json["reasons"]
    assert result.json["aids"] == ["ideal_odometry", "lock_step"]
    if name == "demo_follow":
        assert max(speeds(tmp_path, "lead")) == pytest.approx(40, abs=0.5)


@pytest.mark.parametrize(
    ("name", "sensor", "missed"),
    [
        ("demo_navigate", "lidar", "Past the container"),
        ("demo_follow", "camera", "Never drops back"),
        ("demo_follow_avoid", "lidar", "Past the obstacle"),
    ],
)
def test_blinded_under_way_it_halts_and_fails(name, sensor, missed, tmp_path):
    fault = {"vehicle": "ugv", "in": sensor, "drop": "100 %"}
    events = [{"when": {"time": "3 s"}, "do": [{"fault": fault}]}]
    # With its sensor, it would be past the obstacle by then.
    result = demonstrate(name, tmp_path, events=events, time_limit="15 s")
    failed = [metric["criterion"] for metric in result.json["metrics"] if metric["status"] == "failed"]
    assert result.status == 1 and missed in failed, result.json["reasons"]
    assert f"nothing new on {sensor}/points" in (tmp_path / "run/stack.log").read_text()
    own = speeds(tmp_path, "ugv")
    assert max(own) > 15 and abs(own[-1]) < 0.1
