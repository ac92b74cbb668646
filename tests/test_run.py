"""`fieldtrial run` and its neighbours, with no ROS."""

import json
import math
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from messages import recorded, stamp, xyz
from product import FIELDTRIAL, ODOMETRY_ONLY, ROOT, fieldtrial, finish, start
from rosbags.highlevel import AnyReader


def test_a_mission_passes_with_the_same_digest_on_any_number_of_threads(mission):
    one, three = (fieldtrial("run", mission, "--threads", threads, "--no-html") for threads in (1, 3))
    assert (one.status, one.json["verdict"], one.metric("route_completed")) == (0, "pass", True)
    assert one.metric("route_deviation_mean") < 0.3
    assert one.json == three.json == json.loads(Path("runs/hillside-2/report.json").read_text())


@pytest.mark.long
def test_the_bundled_mission_passes_in_an_empty_folder(tmp_path):
    assert fieldtrial("run", "first_drive", cwd=tmp_path).status == 0


def test_too_little_time_fails_with_the_reason(mission):
    result = fieldtrial("run", mission, "--set", "time_limit=5 s", "--no-html")
    assert (result.status, result.json["sim_time_s"], result.metric("route_time")) == (1, 5, None)
    assert "did not reach waypoint 2 of 4" in result.json["reasons"][0]


def test_a_moved_run_scores_the_same_without_its_inputs(mission):
    run = fieldtrial("run", mission, "--out", "here", "--no-html")
    shutil.move("here", "there")
    Path("dem.tif").unlink()
    assert fieldtrial("score", "there").json == run.json


def test_rosbags_reads_the_record(mission):
    run = fieldtrial("run", mission, "--out", "run", *ODOMETRY_ONLY)
    with AnyReader([Path("run/record.mcap")]) as reader:
        truth = [channel for channel in reader.connections if channel.topic == "/truth/ugv"]
        states = [reader.deserialize(data, channel.msgtype) for channel, _, data in reader.messages(truth)]
    assert len(states) == math.ceil(round(run.json["sim_time_s"] * 200) / 4) + 1
    assert states[len(states) // 4].twist.twist.linear.x == pytest.approx(15 / 3.6, rel=0.05)


def test_a_record_has_frames_and_ground_for_a_viewer(mission):
    fieldtrial("run", mission, "--out", "run", *ODOMETRY_ONLY)
    topics = recorded("run")
    (edge,), states = topics["/tf"][100].transforms, topics["/truth/ugv"]
    assert (edge.header.frame_id, edge.child_frame_id, stamp(edge)) == ("map", "truth/ugv", 10)
    position = xyz(states[500].pose.pose.position)
    assert xyz(edge.transform.translation) == pytest.approx(position)
    markers = {marker.ns: marker for marker in topics["/scene"][0].markers}
    assert markers["vehicles"].header.frame_id == "truth/ugv" and markers["routes"].points
    corners = np.array([xyz(point) for point in markers["ground"].points])
    assert np.linalg.norm(corners - position, axis=1).min() < 3


def test_the_record_says_which_topics_are_latched(mission):
    fieldtrial("run", mission, "--out", "run", "--record-sensors", "--no-html", "--set", "time_limit=0.1")
    with AnyReader([Path("run/record.mcap")]) as reader:
        offers = {it.topic: it.ext.offered_qos_profiles[0].durability.name for it in reader.connections}
    assert (offers["/tf_static"], offers["/tf"]) == ("TRANSIENT_LOCAL", "VOLATILE")


def test_an_earlier_run_is_kept_unless_told_otherwise(mission):
    fieldtrial("run", mission, "--out", "run", "--seed", 5, "--set", "time_limit=1")
    refused = fieldtrial("run", mission, "--out", "run")
    assert refused.status == 2 and "--overwrite" in refused.messages
    assert json.loads(Path("run/report.json").read_text())["seed"] == 5
    assert fieldtrial("run", mission, "--out", "run", "--overwrite", *ODOMETRY_ONLY).json["seed"] == 1


def test_bad_input_lists_every_fault_and_leaves_no_run(mission):
    mission.write_text(mission.read_text().replace("fed_alpha", "fed_alfa").replace("route.kml", "rout.kml"))
    result = fieldtrial("run", "mission.yaml")
    found = [(fault["file"], fault["line"], fault["help"][:25]) for fault in result.json["errors"]]
    assert found == [
        ("mission.yaml", 7, "did you mean `fed_alpha`?"),
        ("mission.yaml", 10, "did you mean `route.kml`?"),
    ]
    assert result.status == 2 and "mission.yaml:7:" in result.messages and not Path("runs").exists()


def test_a_stack_is_not_scored_on_the_built_in_drivers_work(mission):
    assert fieldtrial("run", mission, "--stack", "true").status == 2


def start_slowly(mission, *arguments, **options):
    process = start("run", mission, "--out", "run", "--rate", 1, *arguments, **options)
    while process.poll() is None and not (catches_sigterm(process.pid) and Path("run/run.json").exists()):
        time.sleep(0.01)
    return process


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_is_invalid_and_keeps_its_record(mission, ending):
    process = start_slowly(mission, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    process.send_signal(ending)
    result = finish(process)
    assert (result.status, result.json["reasons"]) == (3, ["the run was interrupted"])
    assert fieldtrial("score", "run").json == result.json


@pytest.mark.real_time
def test_a_run_under_nohup_outlives_its_terminal(mission):
    process = start_slowly(
        mission, "--set", "time_limit=3 s", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    )
    process.send_signal(signal.SIGHUP)
    assert finish(process).json["sim_time_s"] == 3


def test_nothing_else_writes_into_the_folder_of_a_run_that_is_going_on(mission):
    process = start_slowly(mission, "--set", "vehicles.ugv.speed=0.1", "--set", "time_limit=1 h")
    Path("campaign.yaml").write_text("version: 1\nmissions: [mission.yaml]")
    others = [("run", mission), ("campaign", "campaign.yaml")]
    results = [fieldtrial(*other, "--out", "run", "--overwrite") for other in others]
    process.terminate()
    assert finish(process).json == fieldtrial("score", "run").json
    assert all(result.status == 2 and "is writing into" in result.messages for result in results)


def test_a_report_does_not_go_into_the_folder_of_another_run(mission):
    for name in ("one", "other"):
        fieldtrial(
            "run", mission, "--out", name, "--no-html", "--set", "time_limit=1", "--set", f"name={name} #1"
        )
    assert fieldtrial("score", "one", "--out", "other", "--overwrite").status == 2
    assert json.loads(Path("other/report.json").read_text())["mission"] == "other #1"


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("mission.yaml", "fieldtrial run FILE"),
        ("run mission", "did you mean `mission.yaml`"),
        ("run mission.yaml --set vehicles.ugv.speed=20 km/h", "needs quotes"),
        (f"run {ROOT}/tests/samples/version_1/campaign.yaml", "fieldtrial campaign FILE"),
    ],
)
def test_a_typo_on_the_command_line_gets_what_to_type(mission, typed, said):
    result = subprocess.run([FIELDTRIAL, *typed.split()], capture_output=True, text=True)
    assert result.returncode == 2 and said in result.stderr


@pytest.mark.parametrize(
    "command", [["check", "first_drive"], ["--json", "check", "first_drive"], ["schema"]]
)
def test_output_that_cannot_be_written_is_a_failure(command):
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([FIELDTRIAL, *command], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 3 and "standard output" in result.stderr


def test_control_characters_from_files_reach_no_terminal(mission):
    Path("zones.csv").write_text("name,lat,lon\n\x1b]0;title\x07\x9b2J,35.1,-79.1\n")
    name = 'name="\\e[2J\\x9b2J"'
    for command in [
        ["layer", "info", "zones.csv"],
        ["check", mission, "--set", "site.layers=[rocks: {from: {file: zones.csv, where: {name: other}}}]"],
        ["run", mission, "--no-html", "--set", name, "--set", "time_limit=1 s"],
    ]:
        result = subprocess.run([FIELDTRIAL, *command], capture_output=True, text=True)
        shown = result.stdout + result.stderr
        assert "2J" in shown and not set(shown) & set("\x1b\x07\x9b"), command


def catches_sigterm(pid):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["SigCgt"], 16) >> (signal.SIGTERM - 1) & 1


def test_a_wall_timeout_makes_a_run_invalid(mission):
    result = fieldtrial("run", mission, "--rate", 0.1, "--wall-timeout", "100ms")
    assert result.status == 3 and "--wall-timeout" in result.json["reasons"][0]


def test_a_missing_bridge_says_how_to_get_it(mission):
    alone = shutil.copy(FIELDTRIAL, mission.parent)
    result = fieldtrial("run", mission, "--set", "vehicles.ugv.driver=ros", program=alone, env={"PATH": ""})
    assert result.status == 3 and "make ros" in result.messages
