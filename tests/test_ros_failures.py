"""Stacks and bridges that are set up wrongly, die or stop. Each must end in a report that names the cause."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from campaign_helpers import processes_of, wait_until
from product import ROOT, TIMEOUT, fieldtrial, finish, start
from test_ros import ROS_DRIVES, drive_constantly

pytestmark = pytest.mark.real_time

CONSTANT_DRIVER = f"python3 {ROOT}/tests/ros/constant_driver.py"
MISCONFIGURED = f"python3 {ROOT}/tests/ros/misconfigured.py"
BEST_EFFORT = ("--set", "ros.qos={/ugv/odom: {reliability: best_effort}}")


def await_lines(process, expected):
    """Reads the simulator's messages until it has said all of these."""
    for line in process.stderr:
        expected = [words for words in expected if words not in line]
        if not expected:
            return
    pytest.fail(f"it never said {expected}")


def start_driving(mission, **options):
    process = start("run", mission, *ROS_DRIVES, "--stack", f"{CONSTANT_DRIVER} twist", **options)
    log, deadline = Path("run/stack.log"), time.monotonic() + TIMEOUT
    while not (log.exists() and "moving" in log.read_text()):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)
    return process


def signal_the_bridge_in_mid_run(mission, number):
    process = start_driving(mission)
    os.kill(int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()[0]), number)
    return finish(process)


def test_a_stack_that_dies_has_failed(mission):
    result = drive_constantly(mission, "exit")
    assert (result.status, result.json["ending"]) == (1, "the stack ended (exit status: 7)")
    assert fieldtrial("replay", "run").json == result.json


@pytest.mark.long
def test_a_stack_that_is_stopped_has_failed(mission):
    result = drive_constantly(mission, "freeze", "--set", "ros.patience=1 s", "--set", "time_limit=5 min")
    assert result.status == 1 and "killed, stopped or cut off" in result.json["reasons"][-1]
    assert any("no command after" in warning for warning in result.json["warnings"])


@pytest.mark.parametrize(
    ("number", "said"), [(signal.SIGKILL, "bridge died"), (signal.SIGSTOP, "bridge hung")]
)
@pytest.mark.long
def test_a_bridge_that_dies_or_stops_makes_the_run_invalid_and_leaves_the_record(mission, number, said):
    result = signal_the_bridge_in_mid_run(mission, number)
    assert result.status == 3 and said in result.json["reasons"][0]
    assert fieldtrial("score", "run").json["sim_time_s"] == result.json["sim_time_s"] > 0


def test_a_killed_run_takes_its_bridge_and_its_nodes_with_it(mission):
    process = start_driving(mission, env={**os.environ, "FIELDTRIAL_RUN": f"{mission.parent}/"})
    names = {Path(f"/proc/{number}/comm").read_text().strip() for number in processes_of(mission.parent)}
    assert {"fieldtrial-ros2", "python3"} <= names
    process.kill()
    process.communicate()
    wait_until(lambda: not processes_of(mission.parent))


def test_each_mistake_in_a_set_up_is_named_while_the_run_waits(mission):
    """Known faults 5 and 16."""
    process = start("run", mission, *ROS_DRIVES, *BEST_EFFORT, "--stack", MISCONFIGURED)
    faults = [
        "/ugv/cmd_pedals has a publisher of geometry_msgs/msg/Vector3",
        "QoS mismatch on /ugv/odom: its reliability",
        "QoS mismatch on /ugv/lidar/points: its durability",
        "there is another clock",
    ]
    await_lines(process, [*faults, "use_sim_time", "`ros.topics: {/ugv/route: /route}`"])
    process.send_signal(signal.SIGTERM)
    warnings = finish(process).json["warnings"]
    assert all(any(fault in warning for warning in warnings) for fault in faults)


def test_the_doctor_finds_the_same_with_no_run(mission):
    assert fieldtrial("doctor", "--listen", 0).status == 0
    assert "Source the ROS 2" in str(fieldtrial("doctor", env={"PATH": os.environ["PATH"]}).json)
    with subprocess.Popen(MISCONFIGURED.split(), stdout=subprocess.PIPE) as stack:
        try:
            stack.stdout.readline()
            result = fieldtrial(
                "doctor", mission, "--set", "vehicles.ugv.driver=ros", *BEST_EFFORT, "--listen", 6
            )
        finally:
            stack.kill()
    faults = [finding["text"] for finding in result.json["findings"] if finding["grade"] == "fault"]
    assert result.status == 1 and len(faults) == 4, faults


def test_a_stack_that_is_expected_but_has_no_part_is_refused(mission):
    for options in [("--wait-for-stack", 5), ("--stack", "true"), ("--rosbridge",)]:
        result = fieldtrial("run", mission, *options)
        assert result.status == 2 and "driver=ros" in result.messages


def test_a_topic_with_two_types_does_the_bridge_no_harm(mission):
    result = drive_constantly(mission, "two_types", "--set", "time_limit=3 s")
    assert (result.status, result.json["sim_time_s"]) == (1, 3), result.messages


def test_a_bridge_that_is_kept_to_localhost_has_room_for_whole_clouds(mission):
    def large_segments():
        return {file for file in Path("/dev/shm").glob("fast*") if file.stat().st_size > 4 << 20}

    before = large_segments()
    process = start_driving(mission, env={**os.environ, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"})
    during = large_segments()
    process.terminate()
    assert finish(process).metric("distance_travelled") > 0 and during - before
