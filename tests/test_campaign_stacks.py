"""A real ROS 2 stack for each run. Run these in `scripts/in-private-network`, with ROS 2 sourced."""

import subprocess

import pytest
from campaign_helpers import journal, processes_of, wait_until, write_campaign
from product import ROOT, fieldtrial, start

pytestmark = pytest.mark.real_time

ROS_DRIVES = {"vehicles.ugv.driver": "ros", "vehicles.ugv.sensors": ["odometry"]}
DRIVER = f'python3 {ROOT}/tests/ros/publisher_counter.py "$FIELDTRIAL_RUN/heard"'
DAEMON = "setsid sleep 1000 &"


@pytest.fixture(params=["namespaces", "domain"])
def isolation(request):
    unshare = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "true"]
    if request.param == "namespaces" and subprocess.run(unshare).returncode != 0:
        pytest.skip("no namespaces can be made here")
    return ["--trust", "--isolation", request.param, "--workers", 2]


def test_stacks_that_run_at_once_hear_only_their_own_run_and_leave_nothing(tmp_path, isolation):
    (tmp_path / "up").mkdir()
    wait_for_the_other = 'mktemp -p up; until [ "$(ls up | wc -l)" = 2 ]; do sleep 0.1; done'
    stack = f"{DAEMON} {wait_for_the_other}; {DRIVER}"
    file = write_campaign(tmp_path, seeds=2, set={**ROS_DRIVES, "time_limit": "4 s"}, stack=stack)
    result = fieldtrial("campaign", file, "--out", tmp_path / "out", *isolation)
    assert [run["metrics"]["ugv: distance_travelled"] > 3 for run in result.json["runs"]] == [True, True]
    assert [heard.read_text() for heard in tmp_path.glob("out/runs/*/heard")] == ["1", "1"]
    assert processes_of(tmp_path / "out") == []


def test_stacks_end_when_their_campaign_is_killed(tmp_path, isolation):
    file, out = (
        write_campaign(tmp_path, seeds=2, set=ROS_DRIVES, stack=f"{DAEMON} {DRIVER}"),
        tmp_path / "out",
    )
    campaign = start("campaign", file, "--out", out, *isolation)
    try:
        wait_until(lambda: len(list(out.glob("running-stacks/*/heard"))) == 2 or campaign.poll() is not None)
        assert len(processes_of(out)) >= 8
    finally:
        campaign.kill()
    campaign.communicate()
    wait_until(lambda: not processes_of(out))
    assert journal(out) == []
    assert all('"verdict": "invalid"' in report.read_text() for report in out.glob("runs/*/report.json"))


def test_isolation_is_never_weakened_unasked(tmp_path):
    file = write_campaign(tmp_path, set=ROS_DRIVES, stack="true")
    result = fieldtrial("campaign", file, "--out", tmp_path / "out", "--trust", env={"PATH": str(tmp_path)})
    assert result.status == 2 and "--isolation domain" in result.messages


def test_a_changed_stack_is_not_mixed_with_the_old_ones_results(tmp_path):
    (tmp_path / "stack.sh").write_text("exit 1")
    file = write_campaign(tmp_path, set=ROS_DRIVES, stack="sh stack.sh", stack_files=["stack.sh"])
    command = ["campaign", file, "--out", tmp_path / "out", "--trust", "--isolation", "domain"]
    assert "exit status: 1" in fieldtrial(*command).json["runs"][0]["reasons"][0]
    (tmp_path / "stack.sh").write_text("exit 2")
    assert "a change to stack.sh" in fieldtrial(*command, "--retry-invalid").messages


def test_a_stack_is_started_only_with_trust(tmp_path):
    stack = f"touch started; {DRIVER}"
    file, out = (
        write_campaign(tmp_path, set={**ROS_DRIVES, "time_limit": "1 s"}, stack=stack),
        tmp_path / "out",
    )
    command = ["campaign", file, "--out", out, "--isolation", "domain"]

    def is_refused(*command):
        result = fieldtrial(*command)
        is_told = "touch started" in result.messages and "--trust" in result.messages
        return result.status == 2 and is_told and not (tmp_path / "started").exists()

    assert is_refused(*command) and not out.exists()
    assert fieldtrial(*command, "--trust").status == 1
    (tmp_path / "started").unlink()
    assert is_refused("campaign", "shrink", out, "--out", tmp_path / "small.yaml")
