"""Lock-step, services and goals, with real rclpy nodes."""

import itertools
import json
from pathlib import Path

import pytest
from product import fieldtrial
from test_ros import drive

pytestmark = pytest.mark.real_time

LOCK_STEP = ("--overwrite", "--set", "ros.lock_step=100 ms", "--set", "vehicles.ugv.sensors=[odometry]")


def step(mission, *arguments, limit="1.5 s", options=()):
    options = (*LOCK_STEP, "--set", f"time_limit={limit}", *options)
    return drive(mission, "tests/ros/lock_step_driver.py", *arguments, options=options)


def log():
    return Path("run/stack.log").read_text()


def test_in_lock_step_a_stack_with_random_delays_gets_one_result(mission):
    """Known fault 2."""
    results = [step(mission), step(mission, "--delay-seed=1"), step(mission, "--delay-seed=2")]
    assert len({result.json["digest"] for result in results}) == 1
    assert results[0].metric("distance_travelled") > 1 and "lock_step" in results[0].json["aids"]
    assert fieldtrial("replay", "run").json["digest"] == results[0].json["digest"]


def test_a_stack_that_does_not_answer_ends_in_a_named_timeout(mission):
    result = step(mission, "--hang", limit="1 min", options=("--set", "ros.patience=2 s"))
    assert result.status == 1 and "timed out in lock-step (/ugv/step_done" in result.json["ending"]


def test_after_fifty_resets_time_has_not_gone_back_and_each_attempt_matches_a_fresh_run(mission):
    """Known fault 4."""
    result = step(mission, "--resets=50", options=("--set", "ros.grant=[reset]"))
    assert result.json["link"]["resets"] == 50 and "reset" in result.json["aids"], log()
    attempts = [fieldtrial("score", f"run/attempt-{number}").json for number in range(1, 51)]
    assert result.json["digest"] == step(mission).json["digest"]
    fresh = step(mission, limit=attempts[0]["sim_time_s"])
    assert {attempt["digest"] for attempt in attempts} == {fresh.json["digest"]}
    assert not Path("run/attempt-1").exists()


@pytest.mark.parametrize(("grant", "verdict"), [("", "fail"), ("truth", "invalid")])
def test_services_control_the_run_and_the_truth_is_refused_or_voids_it(mission, grant, verdict):
    options = ("--set", f"ros.grant=[{grant}]", "--set", "time_limit=2 s")
    result = drive(mission, "tests/ros/service_caller.py", grant, options=options)
    assert (result.json["verdict"], log().splitlines()[0]) == (verdict, verdict), log()
    assert {"pause", "rate_change"} <= set(result.json["aids"]) and result.json["link"]["rate"] == 4
    assert fieldtrial("replay", "run").json == result.json


def test_reliable_and_best_effort_readers_get_every_sensor_and_the_task(mission):
    """Known fault 5."""
    sensors = "vehicles.ugv.sensors=[odometry, imu, gnss, scan, lidar, detector, depth_camera]"
    zone = "site.layers=[speed_zone: {name: <slow>, from: {rectangle: [[0, 0], [9, 9]]}, limit: 2}]"
    drive("first_drive", "tests/ros/qos_reader.py", options=("--set", sensors, "--set", zone))
    assert json.loads(log()) == {"wheels": 4, "zones": [["<slow>", 2]], "labels": ["<slow>"], "goal": "map"}


def test_a_step_lists_exactly_the_measurements_that_belong_to_it(mission):
    sensors = "[odometry, lidar: {latency: 130 ms, dropout: 40 %, columns: 200}, gnss: {rate: 3 Hz}]"
    settings = [f"vehicles.ugv.sensors={sensors}", "ros.lock_step=100 ms", "time_limit=6 s"]
    result = drive(mission, "tests/ros/step_reader.py", options=[f"--set={it}" for it in settings])
    assert result.json["sim_time_s"] == 6, result.json["reasons"]
    steps = [json.loads(line) for line in log().splitlines() if line.startswith("{")][-55:]
    for before, step in itertools.pairwise(steps):
        new = {topic: stamp for topic, stamp in step["had"].items() if stamp != before["had"][topic]}
        assert new == {topic: [it["sec"], it["nanosec"]] for topic, it in step["listed"].items()}
    assert {len(step["listed"]) for step in steps} == {1, 2, 3}


def test_the_route_follower_answers_steps_whatever_the_rate_of_its_odometry(mission):
    settings = ["vehicles.ugv.sensors=[odometry: {rate: 20 Hz}]", "ros.lock_step=40 ms"]
    result = drive(mission, "examples/route_follower.py", options=[f"--set={it}" for it in settings])
    assert result.status == 0, result.json["reasons"]
