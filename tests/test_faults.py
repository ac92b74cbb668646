"""Whenever a run is killed or its disk fails, what it leaves is whole or says that it is not."""

import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from campaign_helpers import processes_of, wait_until
from product import FIELDTRIAL, TIMEOUT, fieldtrial, start

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
RUN = ("run", "pedestrian_crossing", "--threads", "1", "--set", "vehicles.ugv.sensors=[odometry]")
RUN += ("--set", "vehicles.ugv.avoid=no", "--set", "vehicles.ugv.route=[[0, 30], [250, 30]]")
OWN_MOUNTS = ("unshare", "--mount", "--map-root-user")


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    """An undisturbed run's folder, its report, and how long it took."""
    folder, began = tmp_path_factory.mktemp("baseline"), time.monotonic()
    return folder, fieldtrial(*RUN, "--out", folder).json, time.monotonic() - began


def check_what_is_left(folder, report):
    """Gives the exit status of scoring it."""
    for file in folder.glob("report.*"):
        if file.suffix in (".json", ".geojson"):
            json.loads(file.read_text())
        elif file.suffix in (".xml", ".kml"):
            ElementTree.parse(file)
        elif file.suffix == ".html":
            assert file.read_text().rstrip().endswith("</html>")
    scored = fieldtrial("score", folder)
    if (folder / "report.json").exists():
        assert json.loads((folder / "report.json").read_text()) == scored.json
    if scored.status == 2:
        assert not (folder / "record.mcap").exists(), scored.messages
    else:
        assert scored.json["verdict"] == "invalid" or scored.json == report
    return scored.status


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_signal_at_any_moment_leaves_no_false_report(baseline, tmp_path, number):
    _, report, duration = baseline
    moments, statuses = random.Random(number), []
    for attempt in range(5 * ROUNDS):
        folder = tmp_path / str(attempt)
        process = start(*RUN, "--out", folder)
        wait_until(folder.exists)
        time.sleep(moments.random() ** 2 * duration)
        process.send_signal(number)
        assert "panicked" not in process.communicate(timeout=TIMEOUT)[1]
        statuses.append(check_what_is_left(folder, report))
    print("scoring gave", statuses)


@pytest.mark.real_time
def test_a_killed_run_takes_its_stack_with_it(mission):
    folder = mission.parent
    ignores_sigint = "trap '' INT; sleep 900 & touch started; wait"
    arguments = ("--set", "vehicles.ugv.driver=ros", "--rosbridge", 0, "--stack", ignores_sigint)
    process = start("run", mission, *arguments, env={**os.environ, "FIELDTRIAL_RUN": f"{folder}/"})
    wait_until(Path("started").exists)
    assert len(processes_of(folder)) >= 3
    process.kill()
    process.communicate()
    wait_until(lambda: not processes_of(folder))


def on_a_small_disk(folder, size, script, *arguments):
    """Runs a script beside `disk`, and keeps what is then on that as `left`."""
    (folder / "disk").mkdir(parents=True)
    if subprocess.run([*OWN_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", folder / "disk"]).returncode:
        pytest.skip("this user cannot mount a file system")
    script = f"mount -t tmpfs -o size={size} tmpfs disk; {script}; status=$?; cp -r disk left; exit $status"
    command = [*OWN_MOUNTS, "sh", "-c", script, "sh", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=TIMEOUT)


def test_a_disk_that_fills_at_any_moment_leaves_no_false_report(baseline, tmp_path):
    folder, report, _ = baseline
    needed = sum(file.stat().st_size for file in folder.iterdir())
    record, sizes = (folder / "record.mcap").stat().st_size, random.Random(1)
    for size in {4096, record // 2, *(sizes.randrange(4096, needed) for _ in range(3 * ROUNDS))}:
        ran = on_a_small_disk(tmp_path / str(size), size, '"$@"', FIELDTRIAL, *RUN, "--out", "disk")
        left = tmp_path / str(size) / "left"
        assert "No space left" in ran.stdout + ran.stderr and "panicked" not in ran.stderr, ran.stderr
        status = check_what_is_left(left, report)
        assert ran.returncode in (3, status if (left / "report.json").exists() else 3)
        assert not list(left.glob("*.partial"))
        print(size, "bytes:", ran.returncode, "and scoring gave", status)


def test_a_read_only_folder_is_named_and_its_run_is_kept(baseline, tmp_path):
    folder, report, _ = baseline
    script = f'cp "{folder}"/* disk; mount -o remount,ro disk; "$@"'
    ran = on_a_small_disk(tmp_path, "50m", script, FIELDTRIAL, *RUN, "--out", "disk", "--overwrite")
    assert ran.returncode == 2 and "Read-only" in ran.stderr, ran.stderr
    assert fieldtrial("score", tmp_path / "left").json == report
