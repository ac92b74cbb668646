"""Logs in every container, as `rosbags` writes them, and a real drive scored beside its simulated twin."""

import json
import math
import os
import random

import numpy as np
import pytest
from log_helpers import ORIGIN, lat_lon, stamped, straight_drive, write_bag, write_table
from product import fieldtrial, start

SEEN = ("--observed", "collisions=0")


@pytest.fixture(scope="module")
def drive():
    return list(straight_drive())


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mission(folder, *criteria, **keys):
    vehicle = {"model": "warthog", "driver": "waypoint", "route": [[0, 0], [90, 0]], "speed": 1.5}
    whole = {
        "version": 1,
        "site": {"origin": ORIGIN, "generate": {"size": [400, 300]}},
        "vehicles": {"ugv": vehicle | keys.pop("vehicle", {})},
        "criteria": list(criteria),
        "time_limit": 100,
    }
    (folder / "mission.yaml").write_text(json.dumps(whole | keys))
    return folder / "mission.yaml"


def statuses(result):
    return {it["criterion"] or it["name"]: it["status"] for it in result.json["metrics"]}


@pytest.mark.parametrize(
    ("kind", "compression"),
    [(kind, way) for kind in ("mcap", "sqlite3") for way in (None, "FILE", "MESSAGE")]
    + [("mcap", "STORAGE"), ("ros1", None), ("ros1", "BZ2"), ("ros1", "LZ4")],
)
def test_every_container_gives_the_same(tmp_path, drive, kind, compression):
    bag = write_bag(tmp_path / ("drive.bag" if kind == "ros1" else "drive"), drive, kind, compression)
    info = fieldtrial("log", "info", bag).json
    assert {it["name"]: it["count"] for it in info["topics"]} == {
        "/cmd_vel": 701,
        "/fix": 351,
        "/imu": 3501,
        "/odom": 701,
    }
    assert info["chosen"] == {"pose": "/odom", "fix": "/fix", "command": "/cmd_vel", "imu": "/imu"}
    assert (info["duration_s"], info["cut_off"], info["warnings"]) == (70, False, [])
    assert info["distance_m"] == pytest.approx(97.5, abs=0.1)


@pytest.mark.parametrize("kind", ["mcap", "sqlite3", "ros1"])
def test_a_bag_that_is_cut_off_gives_what_it_holds(tmp_path, drive, kind):
    bag = write_bag(tmp_path / ("drive.bag" if kind == "ros1" else "drive"), drive, kind)
    file = bag if bag.is_file() else next(it for it in bag.iterdir() if it.suffix != ".yaml")
    whole, rng = file.read_bytes(), random.Random(1)
    file.write_bytes(whole[: len(whole) * 3 // 5])
    info = fieldtrial("log", "info", file)
    assert info.json["cut_off"] and "cut off" in info.messages and 20 < info.json["duration_s"] < 60
    assert info.json["distance_m"] == pytest.approx(1.5 * (info.json["duration_s"] - 5), abs=0.5)
    scored = fieldtrial("score", bag, "--mission", mission(tmp_path), *SEEN)
    assert (scored.status, scored.json["ending"]) == (1, "the log was cut off")
    for _ in range(20):
        damaged = bytearray(whole[: rng.randrange(20, 200_000)])
        for _ in range(30):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        file.write_bytes(damaged)
        assert fieldtrial("log", "info", file).status in (0, 2)


def test_the_parts_of_a_recording_are_joined_and_other_recordings_are_not(tmp_path, drive):
    def duration(path):
        return fieldtrial("log", "info", path).json["duration_s"]

    (folder := tmp_path / "parts").mkdir()
    for number, name in enumerate(["0_run_09-59-50.mcap", "1_run_10-00-25.mcap"]):
        part = write_bag(tmp_path / f"part{number}", [it for it in drive if (it[0] > 35) == number])
        next(part.glob("*.mcap")).rename(folder / name)
    assert (duration(folder), duration(folder / "0_run_09-59-50.mcap")) == (70, 35)

    listed = {"message_count": len(drive), "relative_file_paths": sorted(os.listdir(folder))}
    write_bag(folder / "later.bag", [(time + 3600, *rest) for time, *rest in drive], "ros1")
    assert "several recordings" in fieldtrial("log", "info", folder).messages
    (folder / "metadata.yaml").write_text(json.dumps({"rosbag2_bagfile_information": listed}))
    assert (duration(folder), duration(folder / "0_run_09-59-50.mcap")) == (70, 70)
    score = ("score", folder, "--mission", mission(tmp_path), *SEEN)
    first = (folder / "0_run_09-59-50.mcap").rename(tmp_path / "first.mcap")
    refused = fieldtrial(*score)
    assert refused.status == 2 and "the start of the drive is not known" in refused.messages
    assert fieldtrial(*score, "--start", 0).status == 1
    first.rename(folder / "0_run_09-59-50.mcap")
    (folder / "1_run_10-00-25.mcap").unlink()
    assert "1_run_10-00-25.mcap is missing" in fieldtrial("log", "info", folder).messages


def restamped(drive, clock, topics):
    for time, topic, kind, values in drive:
        new = stamped(clock(time), values["header.frame_id"]) if topic in topics else {}
        yield time, topic, kind, values | new


@pytest.mark.parametrize("kind", ["mcap", "sqlite3", "ros1"])
@pytest.mark.parametrize("step", [0.5, 7, 3600])
@pytest.mark.parametrize("topics", [(), ("/odom", "/fix", "/imu")])
def test_no_part_of_a_drive_is_lost_when_the_recorders_clock_is_set_back(tmp_path, drive, kind, step, topics):
    def clock(time):
        return time - step * (time > 30) - step * (time > 50)

    messages = [(clock(time), *rest) for time, *rest in restamped(drive, clock, topics)]
    bag = write_bag(tmp_path / ("drive.bag" if kind == "ros1" else "drive"), messages, kind)
    info = fieldtrial("log", "info", bag)
    assert "set back at 2 of the messages" in info.messages
    assert info.json["duration_s"] == pytest.approx(70, abs=0.05)
    assert info.json["distance_m"] == pytest.approx(97.5, abs=0.1)


@pytest.mark.parametrize(
    "clock", [lambda time: 0.8 * time, lambda time: min(time, 1) + max(time - 4, 0)], ids=["slow", "standing"]
)
def test_one_topic_with_a_bad_clock_does_not_shorten_the_drive(tmp_path, drive, clock):
    def route_time(name, messages):
        file = mission(tmp_path, {"metric": "route_time", "at_most": 90})
        bag = write_bag(tmp_path / name, [it for it in messages if it[1] != "/cmd_vel"])
        result = fieldtrial("score", bag, "--mission", file, *SEEN)
        return [fieldtrial("log", "info", bag).json["duration_s"], result.metric("route_time")]

    expected = route_time("plain", drive)
    assert route_time("bad", restamped(drive, clock, ["/odom"])) == pytest.approx(expected, abs=0.2)


def test_messages_that_a_stalled_recorder_writes_in_any_order_keep_their_stamps(tmp_path, drive):
    rng = random.Random(1)
    stalled = [(35 - rng.random() / 500 if 30 < time < 35 else time, *rest) for time, *rest in drive]
    bags = (
        write_bag(tmp_path / "plain", drive),
        write_bag(tmp_path / "stalled", sorted(stalled, key=lambda it: it[0])),
    )
    plain, stalled = (fieldtrial("log", "info", bag) for bag in bags)
    assert stalled.json["distance_m"] == pytest.approx(plain.json["distance_m"], abs=1e-6)
    assert "jump" not in stalled.messages


@pytest.mark.parametrize("slowness", [0.5, 1.01, 3])
def test_commands_keep_to_the_stamps_when_the_recorder_has_another_rate(tmp_path, drive, slowness):
    plain = write_bag(tmp_path / "plain", drive)
    slow = write_bag(tmp_path / "slow", [(time * slowness, *rest) for time, *rest in drive])
    assert fieldtrial("log", "info", slow).json["duration_s"] == pytest.approx(70, abs=0.01)
    expected, found = (fieldtrial("validate", "warthog", bag).json for bag in (plain, slow))
    assert found["ideal"] == pytest.approx(expected["ideal"], abs=0.01)
    assert found["windows"] == expected["windows"]


@pytest.mark.parametrize("kind", ["mcap", "sqlite3", "ros1"])
def test_memory_does_not_grow_with_the_bag(tmp_path, kind):
    picture = {"data": np.zeros(1 << 20, np.uint8)}

    def peak(count):
        pictures = ((it / 10, "/camera", "sensor_msgs/msg/Image", picture) for it in range(count))
        process = start("log", "info", write_bag(tmp_path / f"{count}.bag", pictures, kind))
        assert json.load(process.stdout)["topics"][0]["count"] == count
        return os.wait4(process.pid, 0)[2].ru_maxrss

    assert peak(150) < peak(10) + 20_000


def test_of_several_topics_the_user_must_choose(tmp_path, drive):
    others = [(time, "/odometry/filtered", *rest) for time, topic, *rest in drive if topic == "/odom"]
    goals = [(time, "/goal_pose", "geometry_msgs/msg/PoseStamped", stamped(time, "map")) for time in (1, 2)]
    bag = write_bag(tmp_path / "drive", sorted(drive + others + goals, key=lambda it: it[0]))
    info = fieldtrial("log", "info", bag).json
    assert (info["chosen"]["pose"], info["candidates"]["pose"]) == (None, ["/odom", "/odometry/filtered"])
    score = ("score", bag, "--mission", mission(tmp_path), *SEEN)
    assert "choose one with --pose-topic" in fieldtrial(*score).messages
    assert fieldtrial(*score, "--pose-topic", "odom").status == 0
    assert "gives no pose" in fieldtrial(*score, "--pose-topic", "/imu").messages


def test_what_a_log_does_not_show_never_passes(tmp_path, drive):
    criteria = [
        {"name": "slow", "metric": "speed_max", "at_most": 1.6},
        {"name": "smooth", "metric": "shock_max", "at_most": "1.5 g"},
        {"name": "level", "metric": "tilt_max", "at_most": "30 deg"},
        {"name": "clear", "metric": "distance_min", "actor": "worker", "at_least": 1},
        {"name": "careful", "metric": "holds", "formula": "always(distance(worker) > 1)"},
        {"name": "on the way", "metric": "holds", "formula": "always(abs(y) < 1 m)"},
    ]
    file = mission(tmp_path, *criteria, actors={"worker": {"model": "person", "at": [40, 30]}})
    bag = write_bag(tmp_path / "drive", drive)
    result = fieldtrial("score", bag, "--mission", file, "--out", "field")
    unseen = {name for name, status in statuses(result).items() if status == "not_evaluated"}
    assert (result.status, unseen) == (1, {"collisions", "level", "clear", "careful"})
    assert "failed" not in statuses(result).values()
    assert result.metric("speed_max") == pytest.approx(1.5)
    assert result.metric("shock_max") == pytest.approx(12, abs=0.2)
    assert fieldtrial("score", "field").json == result.json
    for command in ("replay", "resume"):
        assert "cannot be simulated again" in fieldtrial(command, "field").messages

    seen = [*SEEN, *(f"--observed={it}" for it in ("level=5", "clear=28", "careful=27"))]
    observed = fieldtrial("score", bag, "--mission", file, *seen)
    assert (observed.status, observed.json["aids"]) == (0, ["observer"])
    assert (
        statuses(fieldtrial("score", bag, "--mission", file, "--observed", "collisions=1"))["collisions"]
        == "failed"
    )
    assert (
        "not a criterion that the log leaves open"
        in fieldtrial("score", bag, "--mission", file, "--observed", "slow=1").messages
    )
    without_imu = fieldtrial("score", bag, "--mission", file, *seen, "--imu-topic", "none")
    assert {name for name, it in statuses(without_imu).items() if it == "not_evaluated"} == {
        "smooth",
        "rollover",
    }


def test_an_observation_counts_only_as_what_it_says(tmp_path, drive):
    def careful(metres):
        return {"name": "careful", "metric": "holds", "formula": f"always(distance(worker) > {metres})"}

    thrift = {"name": "thrift", "metric": "energy_used", "at_most": 100}
    file = mission(tmp_path, careful(1), thrift, actors={"worker": {"model": "person", "at": [40, 30]}})
    score = ("score", write_bag(tmp_path / "drive", drive), "--mission", file, *SEEN, "--observed")
    assert statuses(fieldtrial(*score, "careful=no"))["careful"] == "failed"
    assert "not negative" in fieldtrial(*score, "thrift=-1").messages
    assert "give a number" in fieldtrial(*score, "thrift=no").messages
    assert statuses(fieldtrial(*score, "careful=yes", "--out", "field"))["careful"] == "passed"
    for metres, status in [(1, "passed"), (50, "not_evaluated")]:
        (tmp_path / "other.yaml").write_text(json.dumps({"version": 1, "criteria": [careful(metres)]}))
        again = statuses(fieldtrial("score", "field", "--criteria", "other.yaml"))
        assert (again["careful"], again["collisions"]) == (status, "passed")


def with_imu(messages, change):
    return [
        (time, topic, kind, fields | (change(time) if topic == "/imu" else {}))
        for time, topic, kind, fields in messages
    ]


@pytest.mark.parametrize("since", [0, 10])
def test_an_imu_that_stops_changing_shows_nothing(tmp_path, since):
    frozen = with_imu(
        straight_drive(duration=15), lambda time: {"linear_acceleration.y": 9.81} if time >= since else {}
    )
    file = mission(tmp_path, {"name": "smooth", "metric": "shock_max", "at_most": "1 g"})
    result = fieldtrial("score", write_bag(tmp_path / "drive", frozen), "--mission", file)
    assert statuses(result)["smooth"] == "not_evaluated"


def test_odometry_that_is_nearly_level_does_not_hide_the_tilt_of_the_imu(tmp_path):
    def leaning(time):
        roll = 0.7 * (8 < time < 9) + 1e-4 * math.sin(50 * time)
        force = {
            "linear_acceleration.y": 9.81 * math.sin(roll),
            "linear_acceleration.z": 9.81 * math.cos(roll),
        }
        return force | {"orientation.x": math.sin(roll / 2), "orientation.w": math.cos(roll / 2)}

    messages = with_imu(straight_drive(duration=15), leaning)
    for _, topic, _, fields in messages:
        fields |= {"pose.pose.orientation.x": 1e-3} if topic == "/odom" else {}
    result = fieldtrial("score", write_bag(tmp_path / "drive", messages), "--mission", mission(tmp_path))
    assert result.metric("tilt_max") == pytest.approx(math.degrees(0.7), abs=0.5)


@pytest.mark.parametrize(("until", "status"), [(99, "passed"), (1, "not_evaluated")])
def test_a_tilt_counts_only_if_it_is_known_throughout(tmp_path, until, status):
    rows = [[t, 1.5 * t, 0, 0, *([0.02, 0.01] if t < until else ["", ""])] for t in np.arange(0, 20, 0.1)]
    table = write_table(tmp_path / "drive.csv", ["t", "x", "y", "yaw", "roll", "pitch"], rows)
    file = mission(tmp_path, {"name": "level", "metric": "tilt_max", "at_most": "30 deg"})
    assert statuses(fieldtrial("score", table, "--mission", file))["level"] == status


def test_a_drive_through_deep_water_fails_and_one_with_few_fixes_rests_on_its_poses(tmp_path, drive):
    few_fixes = write_bag(tmp_path / "drive", [it for it in drive if it[1] != "/fix" or it[0] < 20])
    score = ("score", few_fixes, *SEEN, "--mission", mission(tmp_path))
    assert "own_pose_as_truth" in fieldtrial(*score).json["aids"]
    assert "two values" in fieldtrial(*score, "--observed", "collisions=3").messages
    lake = "site.layers=[water: {from: {rectangle: [[10, -20], [20, 20]]}}]"
    assert statuses(fieldtrial(*score, "--set", lake))["left_site"] == "failed"


def test_a_real_drive_stands_beside_its_twin(tmp_path):
    bag, file = write_bag(tmp_path / "drive", straight_drive(offset=2, sigma=0.3)), mission(tmp_path)
    field = fieldtrial("score", bag, "--mission", file, "--out", "field")
    assert field.metric("route_deviation_mean") == pytest.approx(2, abs=0.1)
    assert field.metric("route_time") == pytest.approx(5 + (90 - 5**0.5) / 1.5, abs=0.3)
    assert fieldtrial("run", file, "--out", "twin").status == 0
    comparison = fieldtrial("compare", "twin", "field")
    assert comparison.status == 0 and comparison.json["track_distance_m"][0] == pytest.approx(2, abs=0.1)
    changed = {it["after"]["name"] for it in comparison.json["changes"]}
    assert "route_time" in changed and "collisions" not in changed


def test_a_bag_is_a_route(tmp_path, drive):
    bag = write_bag(tmp_path / "drive", drive)
    assert fieldtrial("route", "info", bag).json["length_m"] == pytest.approx(97.5, abs=1)
    file = mission(tmp_path, vehicle={"route": "./drive"})
    assert fieldtrial("run", file, "--no-html").status == 0
    field = fieldtrial("score", bag, "--mission", file, *SEEN)
    assert statuses(field)["route_completed"] == "passed" and field.metric("route_deviation_max") < 0.1


def test_a_gap_in_the_positions_ends_what_is_judged(tmp_path):
    rows = [(it / 5, *lat_lon(it * 0.3, 0)) for it in range(330) if not 100 < it < 150]
    result = fieldtrial(
        "score",
        write_table(tmp_path / "fixes.csv", ["time", "lat", "lon"], rows),
        "--mission",
        mission(tmp_path),
    )
    assert (result.json["ending"], result.metric("route_completed")) == (
        "the log lost its position for 10 s",
        False,
    )


def test_poses_without_a_fix_are_placed_or_asked_about(tmp_path):
    def score(x, y, yaw, *flags):
        rows = [
            (it / 10, x + it * 0.15 * math.cos(yaw), y + it * 0.15 * math.sin(yaw), yaw) for it in range(650)
        ]
        table = write_table(tmp_path / "poses.csv", ["t", "x", "y", "yaw"], rows)
        return fieldtrial("score", table, "--mission", mission(tmp_path), *flags)

    assert score(0, 1, 0).metric("route_deviation_max") == pytest.approx(1, abs=1e-3)
    assert score(0, 0, 2).metric("route_deviation_max") == pytest.approx(0, abs=1e-3)
    assert "--align map" in score(0, 20, 0).messages
    assert score(0, 20, 0, "--align", "map").metric("route_completed") is False
    assert score(0, 20, 0, "--align", "start").metric("route_completed") is True


def test_positions_without_a_heading_face_the_way_that_they_first_clearly_go(tmp_path):
    rows = [(it / 10, 0, -0.003 * it if it < 20 else (it - 20) * 0.15) for it in range(670)]
    table = write_table(tmp_path / "positions.csv", ["t", "x", "y"], rows)
    assert fieldtrial("score", table, "--mission", mission(tmp_path)).metric("route_completed") is True


def test_a_table_as_users_save_it(tmp_path):
    rows = [(it / 10, 20 * math.sin(it / 100), 20 - 20 * math.cos(it / 100), it / 100) for it in range(601)]

    def info(header, change=lambda *row: row, separator=",", *flags):
        table = write_table(tmp_path / "log.csv", header, [change(*row) for row in rows], separator)
        return fieldtrial("log", "info", table, *flags)

    for result in [
        info(["t", "x", "y", "yaw"]),
        info(
            ["Time (ms)", "X [cm]", "y_m", "yaw_deg"],
            lambda t, x, y, yaw: (t * 1e3, x * 100, y, math.degrees(yaw)),
        ),
        info(["t", "x", "y", "yaw"], lambda *row: [str(it).replace(".", ",") for it in row], ";"),
        info(["%time", "x", "y"], lambda t, x, y, _: (1_700_000_000 * 10**9 + round(t * 1e9), x, y)),
        info(
            ["timestamp", "x", "y"],
            lambda t, x, y, _: (f"2026-05-01T12:{t // 60:02.0f}:{t % 60:04.1f}Z", x, y),
            "\t",
        ),
        info(["Zeit", "Ost", "y", "yaw"], lambda *row: row, " ", "--column", "t=Zeit", "--column", "x=Ost"),
    ]:
        assert (result.json["duration_s"], result.json["distance_m"]) == pytest.approx((60, 120), abs=0.05)
    for result, said in [
        (
            info(["t", "x", "y", "yaw"], lambda t, x, y, yaw: (t, x, y, math.degrees(yaw))),
            "seems to be in degrees",
        ),
        (info(["t", "x", "y", "yaw"], lambda t, *rest: (t % 30, *rest)), "the time goes back"),
        (info(["t", "x", "y", "yaw"], lambda t, *rest: (t * 1e3, *rest)), "as in `t (ms)`"),
        (info(["t", "x", "y", "yaw"], lambda t, *rest: (int(t), *rest)), "have the same time"),
        (info(["t", "x", "y", "yaw"], lambda t, x, y, yaw: (t, x, "far", yaw)), "`far` in the column `y`"),
        (info(["Zeit", "x", "y", "yaw"]), "--column t=Zeit"),
        (info(["t", "x", "y", "yaw"], lambda t, *rest: (t or "#REF!", *rest)), "`#REF!` in the column `t`"),
        (info(["t", "x", "y", "yaw"], lambda t, *rest: (46000 + t / 86400, *rest)), "s apart"),
        (info(["t", "x", "y", "yaw"], lambda t, *rest: (120030 + t + 40 * (t >= 30), *rest)), "12:30:59.5"),
        (info(["t", "x", "y"], lambda t, x, y, _: (t, *lat_lon(x, y))), "`lon` and `lat`"),
    ]:
        assert result.status == 2 and said in result.messages
