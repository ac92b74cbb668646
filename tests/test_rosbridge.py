"""The rosbridge server, with roslibpy and with a plain WebSocket, and with no ROS in the environment."""

import base64
import contextlib
import json
import os
import random
import socket
import sys

import cbor2
import numpy as np
import pytest
from product import ODOMETRY_ONLY, ROOT, TIMEOUT, fieldtrial, finish, start
from rosbags.typesys import Stores, get_typestore
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

pytestmark = pytest.mark.real_time

NO_ROS = {"PATH": os.defpath}
ON_A_FREE_PORT = ("--set", "vehicles.ugv.driver=ros", "--out", "run", "--rosbridge", 0)
WITH_AN_ACTOR = ("--set", "actors.walker={model: person, route: route.kml, speed: 1, present: false}")


class Client:
    def __init__(self, url, **options):
        self.socket = connect(url, max_size=None, ping_interval=None, proxy=None, legacy=True, **options)

    def send(self, op, **fields):
        self.socket.send(json.dumps({"op": op, **fields}))

    def next(self, **wanted):
        while True:
            frame = self.socket.recv(TIMEOUT)
            frame = json.loads(frame) if isinstance(frame, str) else cbor2.loads(frame)
            if wanted.items() <= frame.items():
                return frame

    def first(self, topic, **options):
        self.send("subscribe", topic=topic, **options)
        message = self.next(topic=topic)["msg"]
        self.send("unsubscribe", topic=topic)
        self.call("/rosapi/services")
        return message

    def call(self, service, **args):
        self.send("call_service", service=service, args=args, id="call")
        return self.next(op="service_response", id="call")


@contextlib.contextmanager
def server(mission, *options):
    process = start("run", mission, *ON_A_FREE_PORT, "--no-html", *options, env=NO_ROS)
    try:
        process.url = next(line for line in process.stderr if "rosbridge is at" in line).split()[-1]
        yield process
    finally:
        process.kill()


def test_a_roslibpy_client_drives_to_a_pass(mission):
    stack = f"{sys.executable} {ROOT}/examples/rosbridge_follower.py"
    result = fieldtrial(
        "run", mission, *ON_A_FREE_PORT, *ODOMETRY_ONLY, "--rate", 3, "--stack", stack, env=NO_ROS
    )
    assert (result.status, result.json["link"]["carrier"], result.json["warnings"]) == (0, "rosbridge", []), (
        result.messages
    )
    assert result.metric("route_deviation_mean") < 0.7


def test_json_cbor_and_raw_cdr_carry_the_same_cloud(mission):
    with server(mission) as process:
        client = Client(process.url)
        text, binary, raw = (
            client.first("/ugv/lidar/points", compression=it) for it in ("none", "cbor", "cbor-raw")
        )
        cloud = get_typestore(Stores.ROS2_JAZZY).deserialize_cdr(raw["bytes"], "sensor_msgs/msg/PointCloud2")
        assert base64.b64decode(text["data"]) == binary["data"] == np.asarray(cloud.data).tobytes()
        assert text["fields"] == binary["fields"] and cloud.width == text["width"] > 8000
        assert client.call("/rosapi/topic_type", topic="/ugv/odom")["values"] == {
            "type": "nav_msgs/msg/Odometry"
        }


def test_bad_frames_get_an_error_and_the_run_goes_on(mission):
    with server(mission, "--set", "time_limit=1 s") as process:
        client = Client(process.url)
        for frame, said in [
            ("{", "EOF"),
            ("[" * 100_000, "recursion"),
            (b"\xff\x00", ""),
            ('{"op": "dance"}', "dance"),
            ('{"op": "publish", "topic": "ugv/cmd_vel", "msg": {"linaer": {}}}', "linaer"),
        ]:
            client.socket.send(frame)
            assert said in client.next(op="status", level="error")["msg"]
        assert client.call("/nothing")["result"] is False
        client.send("subscribe", topic="/mission/verdict")
        assert client.call("/fieldtrial/start")["values"]["success"]
        assert client.next(topic="/mission/verdict")["msg"] == {"data": "fail"}
        assert finish(process).status == 1


def test_it_listens_on_loopback_and_lets_in_only_the_pages_that_it_is_told_to(mission):
    with server(mission, "--allow-origin", "http://localhost:8000") as process:
        host, port = process.url.removeprefix("ws://").split(":")
        assert host == "127.0.0.1"
        for origin in ["http://localhost:8000", f"http://{host}:{port}"]:
            assert Client(process.url, origin=origin).call("/rosapi/topics")["result"]
        for origin in ["https://example.invalid", "http://localhost:8001", "null"]:
            with pytest.raises(InvalidStatus, match="403"):
                Client(process.url, origin=origin)
        # A page whose own name has been pointed at this machine.
        with pytest.raises(InvalidStatus, match="403"):
            rebound = f"example.invalid:{port}"
            Client(
                f"ws://{rebound}",
                origin=f"http://{rebound}",
                sock=socket.create_connection((host, int(port))),
            )
        taken = fieldtrial("run", mission, *ON_A_FREE_PORT[:2], "--rosbridge", port)
        assert taken.status == 3 and "cannot listen" in taken.json["reasons"][0]


def test_a_client_that_never_reads_holds_nothing_up_and_one_that_leaves_has_failed(mission):
    with server(mission, "--set", "ros.patience=0.5 s") as process:
        non_reader = Client(process.url, max_queue=1)
        non_reader.send("subscribe", topic="/ugv/lidar/points")
        driver = Client(process.url)
        driver.send("subscribe", topic="/ugv/odom")
        while driver.next(topic="/ugv/odom")["msg"]["twist"]["twist"]["linear"]["x"] < 2:
            driver.send("publish", topic="/ugv/cmd_vel", msg={"linear": {"x": 3}})
        driver.socket.socket.shutdown(socket.SHUT_RDWR)
        result = finish(process)
        assert result.status == 1 and "left the network" in result.json["ending"]


def test_an_external_actuator_is_sent_its_demand_in_lock_step_and_the_run_replays(mission):
    bench = "vehicles.ugv.units={driver: simulated, actuator: external, lidar: disabled, camera: disabled}"
    with server(mission, "--set", bench, "--set", "ros.lock_step=40 ms") as process:
        client = Client(process.url)
        for topic in ("/ugv/actuator/demand", "/ugv/step", "/mission/verdict"):
            client.send("subscribe", topic=topic)
        answers = {"/ugv/actuator/demand": "/ugv/actuator/position", "/ugv/step": "/ugv/step_done"}
        while (frame := client.next(op="publish"))["topic"] in answers:
            client.send("publish", topic=answers[frame["topic"]], msg=frame["msg"])
        result = finish(process)
    assert result.status == 0 and fieldtrial("replay", "run").json == result.json


def test_commands_that_are_not_finite_huge_or_a_flood_are_counted(mission):
    with server(mission, *WITH_AN_ACTOR, "--set", "time_limit=1 s") as process:
        client = Client(process.url)
        far = [{"pose": {"position": {"x": (-1) ** number * 9e5}}} for number in range(1000)]
        seen = {"results": [{"hypothesis": {"class_id": "person"}}]}
        for topic, message in [
            ("cmd_pedals", {"axes": [None, 0, 0]}),
            ("cmd_path", {"header": {"frame_id": "map"}, "poses": far}),
            ("report", {"header": {"frame_id": "map"}, "detections": [seen] * 1001}),
            ("cmd_pedals", {"axes": [7, 0, 0]}),
            ("cmd_vel", {"linear": {"x": 1e300}}),
        ]:
            client.send("publish", topic=f"/ugv/{topic}", msg=message)
        client.send("subscribe", topic="/mission/verdict")
        client.next(topic="/mission/verdict")
        result = finish(process)
    assert (result.status, result.json["link"]["dropped"], result.json["link"]["clamped"]) == (1, 3, 2)


def damaged(value, rng):
    """With some of its parts replaced by others, of any type."""
    if rng.random() < 0.06:
        return rng.choice([None, -1, 2**64 - 1, 1e308, -1e308, 1e-320, 9e5, "", "é/", [], {}, [[]], True])
    if isinstance(value, dict):
        return {key: damaged(part, rng) for key, part in value.items()}
    return [damaged(part, rng) for part in value] if isinstance(value, list) else value


def test_damaged_frames_do_not_end_the_run(mission):
    header = {"frame_id": "map", "stamp": {"sec": 1, "nanosec": 0}}
    pose = {"position": {"x": 5, "y": 1, "z": 0}, "orientation": {"x": 0, "y": 0, "z": 0, "w": 1}}
    seen = {"results": [{"hypothesis": {"class_id": "person", "score": 1}}], "bbox": {"center": pose}}
    messages = {
        "cmd_vel": {"linear": {"x": 1, "y": 0, "z": 0}, "angular": {"z": 0.1}},
        "cmd_pedals": {"header": header, "axes": [0.2, 0, 0], "buttons": [1]},
        "cmd_ackermann": {"header": header, "drive": {"speed": 1, "steering_angle": 0.1}},
        "cmd_path": {"header": header, "poses": [{"pose": pose}, {"pose": pose}]},
        "report": {"header": header, "detections": [seen]},
    }
    frames = [{"op": "publish", "topic": f"/ugv/{topic}", "msg": it} for topic, it in messages.items()] + [
        {"op": "publish", "topic": "/ugv/report", "msg": {"data": "person 1 2"}},
        {"op": "subscribe", "topic": "/ugv/odom", "throttle_rate": 900, "queue_length": 1, "id": 1},
        {"op": "unsubscribe", "topic": "/ugv/odom", "id": 1},
        {"op": "advertise", "topic": "/other", "type": "std_msgs/String"},
        {"op": "call_service", "service": "/rosapi/topic_type", "args": {"topic": "/clock"}},
    ]
    rng = random.Random(1)
    with server(mission, *WITH_AN_ACTOR, "--set", "time_limit=1 h") as process:
        client = Client(process.url)
        for _ in range(20 * int(os.environ.get("FUZZ_ROUNDS", "1"))):
            for frame in (damaged(rng.choice(frames), rng) for _ in range(100)):
                client.socket.send(rng.choice([json.dumps, cbor2.dumps])(frame))
            assert client.call("/rosapi/services")["result"]
        process.terminate()
        result = finish(process)
    assert result.json["reasons"] == ["the run was interrupted"] and "panicked" not in result.messages
    assert result.json["link"]["dropped"] > 0 and result.json["link"]["vehicles"][0]["commands"] > 0


def test_a_request_may_be_a_list_and_foxglove_is_told_that_this_is_ros_2(mission):
    with server(mission, "--set", "ros.grant=[truth]") as process:
        client = Client(process.url)
        assert client.call("/rosapi/get_ros_version")["values"]["version"] == 2
        client.send("call_service", service="/fieldtrial/get_entity_state", args=["ugv"], id="list")
        assert client.next(id="list")["values"]["result"]["result"] == 1


def test_an_entity_is_set_as_the_flags_and_the_frame_say(mission):
    def set_and_get(frame="", twist=0, **flags):
        pose = {"position": {"x": 5, "y": 0, "z": 0}, "orientation": {"x": 0, "y": 0, "z": 0, "w": 1}}
        state = {"header": {"frame_id": frame}, "pose": pose, "twist": {"linear": {"x": twist}}}
        answer = client.call("/fieldtrial/set_entity_state", entity="ugv", state=state, **flags)
        client.call("/fieldtrial/step")
        found = client.call("/fieldtrial/get_entity_state", entity="ugv")["values"]["state"]
        return answer["values"]["result"]["result"], round(found["pose"]["position"]["x"])

    with server(mission, "--set", "ros.grant=[truth]") as process:
        client = Client(process.url)
        client.call("/fieldtrial/pause")
        assert set_and_get(set_pose=False) == (1, 0)
        assert set_and_get(set_pose=True) == (1, 5)
        assert set_and_get("ugv/base_link") == (1, 10)
        assert set_and_get("elsewhere") == (4, 10)
        assert set_and_get(twist=3, set_pose=True, set_twist=True) == (0, 10)
