"""A verdict on a stack is of that stack: not of an older one, of the machine, or of what it could look up."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from campaign_helpers import journal, processes_of, wait_until, write_campaign
from product import ROOT, fieldtrial, finish, start

pytestmark = pytest.mark.real_time

DRIVER = f"{sys.executable} {ROOT}/tests/ros/rosbridge_driver.py"
MISSION = {
    "version": 1,
    "site": {"origin": {"lat": 47, "lon": 8}, "generate": {"size": ["80 m", "40 m"], "elevation": "400 m"}},
    "parameters": {"hidden_offset": {"between": ["10 m", "15 m"]}},
    "vehicles": {
        "ugv": {
            "model": "skid_robot",
            "driver": "ros",
            "sensors": ["odometry"],
            "route": [[0, 0], [6, 0]],
            "speed": 1.5,
        }
    },
    "actors": {"drum": {"model": "barrel", "at": [0, "$hidden_offset"]}},
    "time_limit": "8 s",
}
IN_LOCK_STEP = {"ros.lock_step": "100 ms"}
IN_A_DOMAIN = ("--trust", "--isolation", "domain", "--workers", 1)


@pytest.fixture(autouse=True)
def short_mission(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "short.yaml").write_text(json.dumps(MISSION))


def write(folder, stack, **keys):
    keys = {"missions": ["short.yaml"], "set": IN_LOCK_STEP, "flags": ["--rosbridge", "0"], **keys}
    return write_campaign(folder, stack=stack, **keys)


def files_with(word, folder):
    return [file for file in folder.rglob("*") if file.is_file() and word.encode() in file.read_bytes()]


def test_results_are_kept_only_if_the_stack_is_known_or_said_to_be_the_same(tmp_path):
    (tmp_path / "speed").write_text("1.5")
    command = ["campaign", write(tmp_path, f"{DRIVER} $(cat speed)"), "--out", "out", *IN_A_DOMAIN]
    assert fieldtrial(*command).status == 0
    for more in [(), ("--retry-invalid",)]:
        refused = fieldtrial(*command, *more)
        assert refused.status == 2 and "--resume" in refused.messages
    assert fieldtrial(*command, "--resume").status == 0 and len(journal(tmp_path / "out")) == 1

    write(tmp_path, f"{DRIVER} $(cat speed)", stack_files=["speed"])
    assert fieldtrial(*command, "--overwrite").status == 0
    assert "No run is due" in fieldtrial(*command).messages
    (tmp_path / "speed").write_text("0.1")
    assert "a change to speed" in fieldtrial(*command, "--resume").messages
    assert fieldtrial(*command, "--overwrite").status == 1


def test_a_change_to_a_script_that_the_command_names_is_seen_unlisted(tmp_path):
    (tmp_path / "start.sh").write_text(f"{DRIVER} 1.5")
    command = ["campaign", write(tmp_path, "sh ./start.sh"), "--out", "out", *IN_A_DOMAIN, "--resume"]
    assert fieldtrial(*command).status == 0
    (tmp_path / "start.sh").write_text("exit 1")
    assert "a change to start.sh" in fieldtrial(*command).messages


def test_no_file_holds_a_secret_of_the_stack_and_a_failure_still_shrinks(tmp_path):
    file = write(tmp_path, f"TOKEN=hunter2 {DRIVER} 0.1 0 --password hunter2 ftp://me:hunter2@host")
    result = fieldtrial("campaign", file, "--out", "out", *IN_A_DOMAIN)
    assert result.status == 1 and "hunter2" not in json.dumps(result.json) + result.messages
    assert files_with("hunter2", tmp_path / "out") == []

    shrink = ["campaign", "shrink", "out", "--overwrite", "--most-runs", 2, *IN_A_DOMAIN[:3]]
    assert fieldtrial(*shrink).status == 0
    write(tmp_path, "another")
    assert "--stack" in fieldtrial(*shrink).messages
    assert fieldtrial(*shrink, "--stack", f"{DRIVER} 0.1").status == 0


def test_the_reports_of_a_campaign_that_stored_its_command_hold_no_secret(tmp_path):
    stored, folder = ROOT / "tests/samples/version_1/campaign", tmp_path / "old"
    header = json.loads((stored / "campaign.json").read_text())
    header["design"]["stack"] = "drive --password hunter2"
    folder.mkdir()
    (folder / "campaign.json").write_text(json.dumps(header))
    (folder / "results.jsonl").write_text((stored / "results.jsonl").read_text())
    assert fieldtrial("campaign", "report", folder).status == 1
    assert files_with("hunter2", folder) == [folder / "campaign.json"]


@pytest.mark.parametrize("isolation", ["namespaces", "domain"])
def test_a_stack_is_handed_no_answers_and_what_it_writes_is_kept(tmp_path, isolation):
    unshare = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "true"]
    if isolation == "namespaces" and subprocess.run(unshare).returncode != 0:
        pytest.skip("no namespaces can be made here")
    searched = "out" if isolation == "namespaces" else '"$FIELDTRIAL_RUN/.."'
    look = f"{{ grep -rl 'hidden_offset' {searched}; env | grep hidden_offset; echo looked; }} >seen"
    write_report = 'mv seen "$FIELDTRIAL_RUN"; echo mine >"$FIELDTRIAL_RUN/report.json"'
    file = write(tmp_path, f"{look}; {write_report}; {DRIVER} 1.5", seeds=2, keep="all")
    result = fieldtrial("campaign", file, "--out", "out", "--trust", "--isolation", isolation, "--workers", 1)
    assert result.status == 0, result.messages
    runs = list((tmp_path / "out/runs").iterdir())
    kept = [((run / "seen").read_text(), (run / "stack.report.json").read_text()) for run in runs]
    assert kept == [("looked\n", "mine\n")] * 2
    assert all(run / "run.json" in files_with("hidden_offset", run) for run in runs)
    assert not (tmp_path / "out/running-stacks").exists()


def test_a_run_that_is_killed_keeps_its_record_and_the_stacks_files(tmp_path):
    stack = f'touch "$FIELDTRIAL_RUN/notes"; {DRIVER} 0.6'
    far = {"time_limit": "1 h", "vehicles.ugv.route.1.0": 35}
    campaign = start("campaign", write(tmp_path, stack, set=far), "--out", tmp_path / "out", *IN_A_DOMAIN)
    wait_until((tmp_path / "driving").exists)
    for process in processes_of(tmp_path / "out"):
        with open(f"/proc/{process}/cmdline") as words:
            if words.read().split("\0")[1:3] == ["campaign", "tethered"]:
                os.kill(process, signal.SIGKILL)
                break
    (run,) = finish(campaign).json["runs"]
    kept = {file.name for file in (tmp_path / "out/runs" / run["id"]).iterdir()}
    assert run["verdict"] == "invalid" and {"notes", "run.json", "record.mcap", "stack.log"} <= kept


def test_a_stack_in_lock_step_is_compared_exactly_unless_it_is_seen_not_to_repeat(tmp_path):
    for name, speed in [("good", 1.5), ("slow", 0.1), ("random", "random")]:
        fieldtrial("campaign", write(tmp_path, f"{DRIVER} {speed}"), "--out", name, *IN_A_DOMAIN)
    exact, noisy = (fieldtrial("campaign", "compare", before, "slow") for before in ("good", "random"))
    assert (exact.status, exact.json["changes"][0]["is_exact"]) == (1, True)
    assert (noisy.status, noisy.json["changes"][0]["finding"]) == (3, "undecided")


def run_in_real_time(stack, *more):
    return start("run", "short.yaml", "--out", "run", "--no-html", "--rosbridge", 0, "--stack", stack, *more)


def test_a_real_time_run_that_the_machine_holds_up_is_invalid(tmp_path):
    process = run_in_real_time(f"{DRIVER} 1.5")
    wait_until((tmp_path / "driving").exists)
    process.send_signal(signal.SIGSTOP)
    time.sleep(2)
    process.send_signal(signal.SIGCONT)
    result = finish(process)
    assert (result.status, result.json["score"]) == (3, None)
    assert "could not keep up" in result.json["reasons"][0]
    assert fieldtrial("score", "run").status == fieldtrial("replay", "run").status == 3


def test_a_slow_stack_fails_and_a_rate_above_what_the_machine_gives_is_no_overload():
    assert finish(run_in_real_time(f"{DRIVER} 1.5 3")).status == 1
    idle = ("--set", "time_limit=5 min", "--rate", 1e6, "--overwrite")
    assert finish(run_in_real_time(f"{DRIVER} 0", *idle)).status == 1


def test_the_log_of_a_stack_that_never_stops_printing_keeps_its_start_and_its_end():
    stack = "echo first; head -c 100000000 /dev/zero; echo last"
    process, file = run_in_real_time(stack), Path("run/stack.log")
    # The run would wait a minute for a command.
    wait_until(
        lambda: process.poll() is not None or (file.exists() and file.read_bytes().endswith(b"last\n"))
    )
    process.terminate()
    finish(process)
    log = file.read_bytes()
    assert log.startswith(b"first\n") and log.endswith(b"last\n") and 16 << 20 < len(log) <= 32 << 20
