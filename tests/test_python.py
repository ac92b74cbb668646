"""The Python package against the command, closed forms, and a stack that is reached over rosbridge."""

import copy
import json
import math
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from product import ROOT, TIMEOUT
from product import fieldtrial as command
from python_helpers import COMMAND, field, python, steer_to_goal, wall, write_world

import fieldtrial
from fieldtrial import InputError, Simulation

STACK = f"import sys\nsys.path.append({str(ROOT / 'tests')!r})\nfrom python_helpers import steer_to_goal\n"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(mission, name="mission.yaml"):
    Path(name).write_text(json.dumps(mission, indent=1, default=str))
    return name


def test_each_function_gives_what_its_command_gives(mission):
    settings, flags = (
        {"vehicles.ugv.sensors": ["odometry"]},
        ["--set=vehicles.ugv.sensors=[odometry]", "--seed=7"],
    )
    report = fieldtrial.run(mission, seed=7, out="a", settings=settings)
    assert (
        report
        == command("run", mission, *flags, "--no-html").json
        == json.loads(Path("a/report.json").read_text())
    )
    assert report["verdict"] == "pass" and "PASS" in str(report) and (report.folder / "report.html").exists()
    assert report.metric("route_completed") is True
    assert fieldtrial.score("a") == report == fieldtrial.replay("a")
    assert fieldtrial.check(mission, 7, settings=settings) == command("check", mission, *flags).json
    assert (
        fieldtrial.audit(field(driver="waypoint", name="a"))
        == command("audit", saved(field(driver="waypoint", name="a"))).json
    )


def test_bad_input_raises_the_errors_of_the_command():
    name = saved(field(sensors=["lidra"], time_limt=3))
    result = command("check", name)
    for load in (fieldtrial.run, fieldtrial.check, fieldtrial.audit, Simulation, fieldtrial.MissionEnv):
        with pytest.raises(InputError) as raised:
            load(name)
        assert raised.value.errors == result.json["errors"]
        assert str(raised.value) == result.messages.replace("error: ", "").strip()


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: fieldtrial.check(field(time_limit=math.nan)), '"time_limit": NaN'),
        (lambda: fieldtrial.check(field(time_limit={1, 2})), "type set"),
        (lambda: fieldtrial.check({}), "`version` is missing"),
        (lambda: fieldtrial.check(field(), seed=-1), "cannot be a seed"),
        (lambda: fieldtrial.run(field(), stack=steer_to_goal, wall_timeout="soon"), "--wall-timeout"),
        (lambda: fieldtrial.run(field(driver="waypoint"), stack=steer_to_goal), "would drive nothing"),
        (lambda: fieldtrial.run(field(), stack=3), "cannot be a stack"),
        (lambda: fieldtrial.run(field(), stack="python:absent.py:drive"), "cannot load the stack"),
        (lambda: fieldtrial.score("absent"), "absent"),
        (lambda: fieldtrial.Record("absent"), "absent"),
        (lambda: Simulation(field()).step(-1), "cannot advance"),
        (lambda: Simulation(field()).step(math.nan), "cannot advance"),
        (lambda: Simulation(field()).drive(math.inf), "NaN or infinity"),
        (lambda: Simulation(field()).read("odmo"), "did you mean `/ugv/odom`"),
        (lambda: Simulation(field()).read("/ü/é"), "publishes no topic"),
        (lambda: Simulation(field()).publish("cmd_vel", {"liner": {}}), "unknown field `liner`"),
        (lambda: Simulation(field(driver="waypoint")).drive(1), "set vehicles.ugv.driver to ros"),
        (lambda: Simulation(field()).true_state("ugw"), "did you mean `ugv`"),
    ],
)
def test_a_wrong_argument_is_named(call, said):
    with pytest.raises(InputError) as raised:
        call()
    assert said in str(raised.value)


def test_a_stepped_run_and_its_replay_by_the_command_have_one_digest():
    simulation, random = (
        Simulation(field([{"scan": {"noise": 0.01}}, "odometry"]), seed=5),
        np.random.default_rng(1),
    )
    while not simulation.is_over:
        simulation.drive(*random.uniform([0, -1], 1))
        simulation.step(random.uniform(0, 0.1))
    report = simulation.save("run", html=False)
    replayed = command("replay", "run")
    assert replayed.json["digest"] == report["digest"] == simulation.digest
    assert replayed.json["verdict"] == "fail" and report["aids"] == ["ideal_odometry", "lock_step"]

    record = fieldtrial.Record("run")
    track = record.vehicles["ugv"]
    assert record.is_complete and np.allclose(np.diff(track["time"]), 0.02) and track["time"][-1] == 40
    assert track[-1].tolist()[1:] == pytest.approx(simulation.true_state())
    assert {it["vehicle"] for it in record.events if it["event"] == "command"} == {"ugv"}


def test_a_stepped_run_of_the_built_in_driver_is_that_of_the_command():
    simulation = Simulation(saved(field(driver="waypoint")))
    assert simulation.report()["verdict"] == "invalid"
    simulation.step(math.inf)
    assert simulation.report() == command("run", "mission.yaml", "--no-html").json


def test_a_command_holds_and_the_length_of_the_steps_plays_no_part():
    whole, in_parts = Simulation(field()), Simulation(field())
    for simulation, count in ((whole, 1), (in_parts, 300)):
        simulation.drive(0.5)
        for _ in range(count):
            simulation.step(10 / count)
    assert whole.digest == in_parts.digest and in_parts.time == 10
    assert whole.odometry().x == pytest.approx(5, abs=0.2)


def test_a_copy_goes_on_by_itself_and_both_list_that_aid():
    simulation = Simulation(field(["odometry", {"imu": {"noise": {"acceleration": 0.1}}}]))
    simulation.drive(1)
    simulation.step(2)
    twin, other = simulation.copy(), copy.deepcopy(simulation)
    other.drive(1, 0.5)
    for each in (other, twin, simulation):
        each.step(60)
    assert twin.digest == simulation.digest != other.digest
    reports = [each.report() for each in (simulation, twin, other)]
    assert [it["verdict"] for it in reports] == ["pass", "pass", "fail"]
    assert all("branching" in it["aids"] for it in reports)


def test_sensors_are_arrays_that_agree_with_the_geometry(tmp_path):
    mount = {"mount": {"x": 0, "z": 1}}
    camera = {"camera": mount | {"on_demand": True}}
    sensors = [
        {"scan": mount},
        {"lidar": mount},
        camera,
        {"depth_camera": mount | {"name": "depth"}},
        "imu",
        "gnss",
    ]
    simulation = Simulation(field(sensors, site=wall(tmp_path, 5)))
    simulation.step(0.1)
    scan, ranges = simulation.read("scan"), simulation.array("scan")
    angles = scan.angle_min + scan.angle_increment * np.arange(720)
    assert ranges.dtype == np.float32 and (ranges * np.cos(angles))[abs(angles) < 1] == pytest.approx(
        5, abs=0.01
    )
    cloud = simulation.array("lidar/points")
    assert cloud["x"][cloud["z"] > 0] == pytest.approx(5, abs=0.01)
    depth = simulation.array("/ugv/depth/depth/image_raw")
    assert depth[depth.shape[0] // 2] == pytest.approx(5, abs=0.01)
    picture = simulation.array("camera/image_raw")
    assert picture.shape == (360, 640, 3) and picture.dtype == np.uint8 and picture.std() > 5
    assert simulation.array("imu/data")[8] == pytest.approx(9.81, abs=0.01)
    stamps = [it.header.stamp.sec + it.header.stamp.nanosec / 1e9 for it in simulation.read_all("imu/data")]
    assert stamps == pytest.approx(np.arange(1.005, 1.102, 0.005)) and simulation.clock == 1.1
    for topic, kind in simulation.topics.items():
        if kind.startswith("sensor_msgs") and simulation.read(topic):
            assert simulation.array(topic).size


def test_the_clearance_to_a_post_is_that_of_its_circle(tmp_path):
    post = "<cylinder><radius>0.3</radius><length>2</length></cylinder>"
    sites = [
        write_world(tmp_path / f"{y}.world", [(f"10 {y} 0 0 0 0", post), (f"6 {y + 1} 0 0 0 0", post)])
        for y in (1, 2)
    ]
    criteria = [{"metric": "clearance_min", "at_least": 0.1}]
    for y, site in enumerate(sites, 1):
        mission = field(driver="waypoint", site=site, criteria=criteria)
        half_width = json.loads(Simulation(mission).read("limits").data)["footprint"][0][1]
        assert fieldtrial.run(mission, html=False).metric("clearance_min") == pytest.approx(
            y - 0.3 - half_width, abs=0.004
        )


def test_a_gazebo_world_is_a_site_at_its_own_place(tmp_path):
    place = "<spherical_coordinates><latitude_deg>-33</latitude_deg><longitude_deg>151</longitude_deg>"
    place += "<elevation>40</elevation></spherical_coordinates></world>"
    site = wall(tmp_path, 200)
    site.write_text(site.read_text().replace("</world>", place))
    report = fieldtrial.run(field(driver="waypoint", site=site), out="run", html=False)
    assert report["origin"] == {"lat": -33, "lon": 151, "elevation_m": 40}
    site.unlink()
    assert command("replay", "run").json["digest"] == report["digest"]


@pytest.mark.real_time
def test_a_function_gets_the_digest_and_the_verdict_of_the_same_stack_over_rosbridge():
    Path("client.py").write_text(
        """
import json, math, os
from websockets.sync.client import connect

with connect(os.environ["FIELDTRIAL_ROSBRIDGE"]) as link:
    def send(op, topic, **rest):
        link.send(json.dumps({"op": op, "topic": f"/ugv/{topic}", **rest}))

    send("advertise", "cmd_vel", type="geometry_msgs/msg/Twist")
    send("advertise", "step_done", type="std_msgs/msg/Header")
    send("subscribe", "odom"), send("subscribe", "step")
    place = None
    for frame in map(json.loads, link):
        if frame.get("topic") == "/ugv/odom":
            place = frame["msg"]["pose"]["pose"]["position"]
        elif frame.get("topic") == "/ugv/step" and place:
            send("publish", "cmd_vel", msg={"linear": {"x": 1}, "angular": {"z": 0.1 * math.cos(place["x"])}})
            send("publish", "step_done", msg=frame["msg"])
"""
    )
    mission = saved(field(ros={"lock_step": 0.2}))
    theirs = command("run", mission, "--rosbridge=0", f"--stack={sys.executable} client.py", "--no-html").json
    own = fieldtrial.run(mission, stack=lambda it: it.drive(1, 0.1 * math.cos(it.odometry().x)), html=False)
    assert own["link"]["carrier"] == "Python" and own["link"]["vehicles"][0][
        "command_rate_hz"
    ] == pytest.approx(5)
    of_the_stack = {"link": None, "tested": None}
    assert own | of_the_stack == theirs | of_the_stack
    assert own["tested"] | {"command": None} == theirs["tested"] | {"command": None}
    assert command("replay", own.folder).json["digest"] == own["digest"]


def test_a_function_has_no_topic_of_another_vehicle_and_true_state_is_an_aid():
    mission = field()
    mission["vehicles"]["other"] = mission["vehicles"]["ugv"] | {
        "driver": "waypoint",
        "route": [[0, 9], [9, 9]],
    }
    kept = []

    class Stack:
        def __call__(self, robot):
            assert not any("other" in topic for topic in robot.topics)
            kept.append(robot)
            steer_to_goal(robot)

    report = fieldtrial.run(mission, stack=Stack, html=False)
    assert report["verdict"] == "pass" and "true_state" not in report["aids"]
    with pytest.raises(RuntimeError, match="only while"):
        kept[0].true_state()
    report = fieldtrial.run(mission, stack=lambda it: (it.true_state("other"), steer_to_goal(it)), html=False)
    assert report["verdict"] == "pass" and "true_state" in report["aids"]


def test_the_command_of_a_function_expires():
    report = fieldtrial.run(field(), stack=lambda robot: robot.time < 1 and robot.drive(1), html=False)
    assert report["verdict"] == "fail" and report.metric("distance_travelled") < 2
    assert "sends it no commands" in report["warnings"][-1]


@pytest.mark.parametrize(
    ("time", "error", "verdict"),
    [(0, ValueError, "invalid"), (5, ValueError, "fail"), (5, SystemExit, "fail")],
)
def test_a_function_that_dies_cannot_pass(time, error, verdict):
    def stack(robot):
        steer_to_goal(robot)
        if robot.time >= time:
            raise error("it is\nbroken")

    with pytest.raises(error, match="broken"):
        fieldtrial.run(field(), out="run", stack=stack, html=False)
    report = fieldtrial.score("run")
    assert (
        report["verdict"] == verdict and f"the stack ended ({error.__name__}: it is)" in report["reasons"][-1]
    )
    assert "in stack" in Path("run/stack.log").read_text()


def test_a_function_drives_in_a_campaign():
    Path("stack.py").write_text(
        f"{STACK}def drive(robot):\n    print(robot.time)\n    steer_to_goal(robot)\n"
    )
    saved(field(time_limit="$limit", parameters={"limit": 40}))
    campaign = {"version": 1, "missions": ["mission.yaml"], "stack": "python:stack.py:drive"}
    saved(campaign | {"parameters": {"limit": [10, 40]}, "keep": "all"}, "campaign.yaml")
    assert "cannot call a Python function" in command("campaign", "campaign.yaml", "--trust").messages
    assert "--trust" in command("campaign", "campaign.yaml", program=COMMAND).messages
    assert command("campaign", "campaign.yaml", "--trust", "--out=out", program=COMMAND).status == 1
    reports = [json.loads(it.read_text()) for it in Path("out/runs").glob("*/report.json")]
    alone = command("run", "mission.yaml", "--stack=python:stack.py:drive", "--no-html", program=COMMAND)
    assert sorted((it["verdict"], it["digest"] == alone.json["digest"]) for it in reports) == [
        ("fail", False),
        ("pass", True),
    ]


ENDLESS = field(["lidar"], time_limit="480 h")


@pytest.mark.parametrize(
    "call",
    [
        "fieldtrial.Simulation(mission).step(1e6)",
        "fieldtrial.run(mission, out='run', stack=lambda robot: None)",
        "fieldtrial.run(mission, out='run', stack=lambda robot: time.sleep(1e6))",
        "fieldtrial.audit('krc_convoy')",
    ],
)
def test_other_threads_run_during_a_long_call_and_ctrl_c_ends_it(call):
    # The second thread can send the signal only if the call has released the interpreter.
    result = python(
        f"""
import fieldtrial, os, signal, threading, time
mission = {ENDLESS!r}
def interrupt():
    while {"run" in call.split("(")[0]} and not os.path.exists("run/record.mcap"):
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)
timer = threading.Timer(0.5, interrupt)
timer.daemon = True
timer.start()
{call}
"""
    )
    assert result.returncode == -signal.SIGINT and "KeyboardInterrupt" in result.stderr, result.stderr
    if Path("run").exists():
        assert fieldtrial.score("run")["reasons"] == ["the run was interrupted"]


def test_ctrl_c_ends_the_command_whose_function_never_returns():
    Path("stack.py").write_text("def drive(robot):\n    print('called', flush=True)\n    while True: pass\n")
    words = [COMMAND, "run", saved(field()), "--stack=python:stack.py:drive", "--no-html"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert "called\n" in process.stderr
        process.send_signal(signal.SIGINT)
        assert (
            "the run was interrupted" in process.communicate(timeout=TIMEOUT)[0] and process.returncode == 3
        )


def test_simulations_on_threads_give_the_same_digest():
    simulations = [Simulation(field(["lidar"], "waypoint")) for _ in range(3)]
    threads = [threading.Thread(target=it.step, args=[2]) for it in simulations[1:]]
    for thread in threads:
        thread.start()
    simulations[0].step(2)
    for thread in threads:
        thread.join()
    assert len({(it.time, it.digest) for it in simulations}) == 1


def test_the_stubs_describe_the_compiled_module():
    result = subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "fieldtrial._native"], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout


def test_the_example_gates_a_commit():
    words = [
        sys.executable,
        "-m",
        "pytest",
        "--rootdir=.",
        "-c",
        "/dev/null",
        "-k",
        "1",
        "--disable-plugin-autoload",
    ]
    result = subprocess.run([*words, ROOT / "examples/pytest_gate"], capture_output=True, text=True)
    assert "1 passed" in result.stdout, result.stdout


@pytest.mark.parametrize(
    "geometry",
    [
        "<box><size>40 40 4</size></box>",
        "<sphere><radius>20</radius></sphere>",
        "<cylinder><radius>20</radius><length>4</length></cylinder>",
    ],
)
def test_a_vehicle_cannot_start_inside_a_solid_but_can_start_under_one(tmp_path, geometry):
    with pytest.raises(InputError, match="would start inside `m0`"):
        fieldtrial.check(field(site=write_world(tmp_path / "a.world", [("0 0 2 3.1416 0 0", geometry)])))
    assert (
        fieldtrial.check(field(site=write_world(tmp_path / "a.world", [("0 0 23 0 0 0", geometry)])))[
            "errors"
        ]
        == []
    )
