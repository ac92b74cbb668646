"""A run goes on from its folder alone, as though it had never stopped."""

import json
import shlex
import shutil
import signal
import time
from pathlib import Path

import pytest
from console_helpers import MISSION, console
from product import ODOMETRY_ONLY, ROOT, fieldtrial, finish, start
from test_replay import add_every_kind_of_file
from test_rosbridge import NO_ROS, Client

NOISY = "[{lidar: {noise: 2 cm}}, {camera: {width: 64, height: 36, noise: 0.02}}, imu, gnss, odometry]"


def resume(folder, *options, **more):
    return fieldtrial("resume", folder, "--no-html", *options, **more)


def test_a_saved_run_on_soft_soil_with_noisy_sensors_ends_as_an_unbroken_one(
    mission, tmp_path_factory, monkeypatch
):
    add_every_kind_of_file(mission)
    options = ("--no-html", "--seed", 9, "--set", "time_limit=3 s", "--set", f"vehicles.ugv.sensors={NOISY}")
    whole = fieldtrial("run", mission, "--out", "whole", *options)
    ruts = Path("whole/ruts.tif").read_bytes()
    saved = fieldtrial("run", mission, "--out", "saved", "--save-at", "0.735 s", *options)
    assert (saved.status, saved.json["verdict"], saved.json["sim_time_s"]) == (3, "invalid", 0.735)
    assert "go on with `fieldtrial resume`" in saved.messages

    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    shutil.move(mission.parent / "saved", "saved")
    shutil.rmtree(mission.parent)
    before = {path: path.read_bytes() for path in Path("saved").iterdir()}
    assert resume("saved", "--out", "later", "--save-at", 2).json["sim_time_s"] == 2
    resumed = resume("later", "--out", "resumed", "--threads", 3)
    assert (resumed.status, resumed.json) == (whole.status, whole.json), resumed.messages
    assert Path("resumed/ruts.tif").read_bytes() == ruts
    assert fieldtrial("replay", "resumed").json == whole.json
    assert fieldtrial("replay", "saved").json == saved.json
    assert {path: path.read_bytes() for path in Path("saved").iterdir()} == before


def test_a_finished_run_with_actors_goes_on_from_any_moment(tmp_path):
    whole = fieldtrial("run", "pedestrian_crossing", "--out", "run", "--no-html", cwd=tmp_path)
    for moment in [0, round(whole.json["sim_time_s"] - 0.005, 3)]:
        assert resume("run", "--at", moment, cwd=tmp_path).json == whole.json


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.real_time
def test_an_interrupted_or_killed_run_goes_on_from_where_its_record_ends(mission, how):
    options = (*ODOMETRY_ONLY, "--set", "vehicles.ugv.speed=0.2", "--set", "time_limit=5 min")
    process = start("run", mission, "--out", "run", "--rate", 50, *options)
    record = Path("run/record.mcap")
    while process.poll() is None and not (record.exists() and record.stat().st_size > 150_000):
        time.sleep(0.01)
    process.send_signal(how)
    process.communicate()
    assert 5 < fieldtrial("score", "run").json["sim_time_s"] < 300
    assert resume("run").json == fieldtrial("run", mission, *options).json


@pytest.mark.real_time
def test_what_an_operator_did_before_that_moment_is_done_again_and_nothing_after(tmp_path):
    (tmp_path / "patrol.yaml").write_text(MISSION)
    fault = {"fault": {"vehicle": "ugv", "in": "localisation", "noise": {"y": "0.2 m"}}}
    with console(tmp_path) as server:
        server.ask("start", {"path": "patrol.yaml", "rate": 1})
        server.ask("request", "pause")
        now = server.wait_for(lambda news: news["status"] and news["status"]["is_paused"])["status"]["time"]
        for action in [fault, {"hold": {"vehicle": "ugv"}}, {"release": {"vehicle": "ugv"}}]:
            for request in [{"intervene": action}, *["step"] * 10]:
                server.ask("request", request)
            now += 0.2
            server.wait_for(lambda news, then=now - 0.001: news["status"]["time"] > then)
        for request in [{"rate": None}, "play"]:
            server.ask("request", request)
        run = tmp_path / server.wait_for(lambda news: news["result"])["result"]["folder"]
    whole = json.loads((run / "report.json").read_text())
    assert (
        resume(run, "--at", whole["sim_time_s"] - 1, cwd=tmp_path).json == whole
        and "operator" in whole["aids"]
    )

    # Nobody is there to give the wheel back, so that is done at once.
    early = resume(run, "--at", now - 0.3, "--out", "early", cwd=tmp_path)
    assert early.status == 0 and early.json["digest"] != whole["digest"] and len(early.json["warnings"]) == 3
    assert fieldtrial("replay", tmp_path / "early").json == early.json


def steer_in_lock_step(*arguments):
    """A stack with no memory, whose commands depend on what it is told, so that any difference grows."""
    process = start(*arguments, "--no-html", "--rosbridge", 0, env=NO_ROS)
    try:
        client = Client(next(line for line in process.stderr if "rosbridge is at" in line).split()[-1])
        heard = {}
        for topic in [
            "/mission/phase",
            "/mission/signal",
            "/ugv/goal",
            "/ugv/odom",
            "/mission/verdict",
            "/ugv/step",
        ]:
            client.send("subscribe", topic=topic)
        while (frame := client.next(op="publish"))["topic"] != "/mission/verdict":
            heard[frame["topic"]] = frame["msg"]
            if frame["topic"] == "/ugv/step" and "/ugv/odom" in heard:
                speed = heard["/ugv/odom"]["twist"]["twist"]["linear"]["x"]
                client.send(
                    "publish", topic="/ugv/cmd_vel", msg={"linear": {"x": 4}, "angular": {"z": speed % 0.1}}
                )
                client.send("publish", topic="/ugv/step_done", msg=frame["msg"])
        return finish(process), heard
    finally:
        process.kill()


def test_a_stack_in_lock_step_is_told_how_things_stand_and_drives_the_same_run_with_an_aid(mission):
    script = """\
phases:
  - {name: first, until: {time: 0.2 s}}
  - {name: second, until: {time: 2 s}}
events:
  - {when: {time: 0.3 s}, do: [signal: go]}
ros: {lock_step: 40 ms}
"""
    mission.write_text(mission.read_text().replace("waypoint", "ros") + script)
    whole, _ = steer_in_lock_step("run", mission, "--out", "whole", *ODOMETRY_ONLY[1:])
    resumed, heard = steer_in_lock_step("resume", "whole", "--at", 1.01, "--out", "resumed")
    assert resumed.json["digest"] == whole.json["digest"] and whole.metric("distance_travelled") > 1
    assert (heard["/mission/phase"], heard["/mission/signal"]) == ({"data": "second"}, {"data": "go"})
    assert "/ugv/goal" in heard
    assert resumed.json["aids"] == sorted([*whole.json["aids"], "resume"])
    assert "resumed at 1 s" in resumed.json["warnings"][0]
    assert fieldtrial("replay", "resumed").json == resumed.json


@pytest.mark.real_time
def test_a_ros_stack_comes_up_between_two_measurements_and_drives_on_to_a_pass(mission):
    stack = ("--rate", 4, "--stack", shlex.join(["python3", str(ROOT / "examples/route_follower.py")]))
    outside = ("--set", "vehicles.ugv.driver=ros", *ODOMETRY_ONLY)
    saved = fieldtrial("run", mission, "--out", "saved", "--save-at", 15.005, *outside, *stack)
    assert saved.metric("distance_travelled") > 30, saved.messages
    resumed = resume("saved", "--out", "resumed", *stack)
    assert resumed.status == 0 and "resume" in resumed.json["aids"], resumed.messages
    assert fieldtrial("replay", "resumed", env={}).json == resumed.json


@pytest.mark.parametrize("link", ["--stanag", "--dis-listen"])
def test_a_run_that_is_resumed_with_a_link_that_listens_has_an_aid_for_good(mission, link):
    saved = fieldtrial(
        "run", mission, "--out", "saved", "--save-at", 1, "--set", "time_limit=3 s", *ODOMETRY_ONLY
    )
    linked = resume("saved", "--out", "linked", "--save-at", 2, link, 0, "--rate", "max")
    assert linked.json["aids"] == sorted([*saved.json["aids"], "resume"])
    assert linked.json["warnings"][0] == "the run was resumed at 1 s"
    plain = resume("linked", "--out", "plain")
    assert (plain.json["aids"], plain.json["sim_time_s"]) == (linked.json["aids"], 3)
    assert plain.json["warnings"] == [f"in an earlier run, {warning}" for warning in linked.json["warnings"]]
    for folder, run in [("linked", linked), ("plain", plain)]:
        assert fieldtrial("replay", folder).json == run.json


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("vehicles.ugv.speed=1", "the terms in run.json"),
        ("vehicles.ugv.units={actuator: disabled}", "parts from its record at"),
        ("vehicles.ugv.sensors.1.camera.width=100", "another digest"),
    ],
)
def test_a_folder_that_does_not_lead_to_its_own_record_is_refused(mission, setting, message):
    fieldtrial("run", mission, "--out", "run", "--save-at", 0.5, "--no-html")
    inputs = json.loads(Path("run/inputs.json").read_text())
    Path("run/inputs.json").write_text(json.dumps({**inputs, "settings": [setting]}))
    result = resume("run")
    assert result.status == 3 and message in result.json["reasons"][0], result.messages
    assert result.json["sim_time_s"] <= 0.5


def test_a_moment_or_a_folder_that_will_not_do_is_bad_input(mission):
    for name, save_at in [("saved", 1), ("over", 5)]:
        fieldtrial(
            "run", mission, "--out", name, "--save-at", save_at, "--set", "time_limit=2 s", *ODOMETRY_ONLY
        )
    for arguments, message in [
        (["over"], "was over at 2 s, when time ran out"),
        (["saved", "--at", 1.5], "goes only as far as 1 s"),
        (["saved", "--save-at", 0.5], "is not after 1 s"),
        (["saved", "--out", "./saved/", "--overwrite"], "into its own folder"),
        (["saved", "--stack", "true"], "would drive nothing"),
        (["."], "is this a run's folder?"),
    ]:
        result = resume(*arguments)
        assert result.status == 2 and message in result.messages, result.messages
    assert not Path("runs").exists() and resume("saved").json["sim_time_s"] == 2
