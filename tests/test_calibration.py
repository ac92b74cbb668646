"""`validate` and `calibrate`, on the logs of a robot that is a closed form with known parameters."""

import json
import math
import random
from xml.etree import ElementTree

import pytest
from log_helpers import ORIGIN, stamped, write_bag, write_table
from product import fieldtrial

HEADER = ["t", "cmd_v", "cmd_w", "x", "y", "yaw", "gyro_z"]
DELAY, ACCELERATION, SPEED_SHARE = 0.2, 0.4, 0.85


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drive(duration, delay=DELAY, acceleration=ACCELERATION, share=SPEED_SHARE):
    """A robot that is late, that ramps its speed, and whose wheels are smaller than it believes."""
    rng, step = random.Random(2), 0.005
    commands = [(rng.uniform(-0.2, 0.6), rng.uniform(-0.6, 0.6)) for _ in range(duration // 3 + 1)]
    speed = x = y = yaw = 0.0
    for tick in range(round(duration / step) + 1):
        late = tick - round(delay / step)
        wanted, rate = commands[late // 600] if late >= 0 else (0, 0)
        if tick % 10 == 0:
            yield round(tick * step, 3), *commands[tick // 600], x, y, yaw, share * rate
        speed += max(-acceleration * step, min(acceleration * step, wanted - speed))
        x, y = x + share * speed * math.cos(yaw) * step, y + share * speed * math.sin(yaw) * step
        yaw += share * rate * step


def test_the_ideal_robot_has_no_error_on_its_own_log_as_a_table_or_a_bag(tmp_path):
    rows = list(drive(60, delay=0, acceleration=1e3, share=1))

    def messages():
        for time, speed, rate, x, y, yaw, _ in rows:
            yield time, "/cmd_vel", "geometry_msgs/msg/Twist", {"linear.x": speed, "angular.z": rate}
            pose = {"position.x": x, "position.y": y}
            pose |= {"orientation.z": math.sin(yaw / 2), "orientation.w": math.cos(yaw / 2)}
            pose = {f"pose.{key}": value for key, value in pose.items()}
            yield time, "/pose", "geometry_msgs/msg/PoseStamped", stamped(time, "map") | pose

    for log in (write_table(tmp_path / "log.csv", HEADER, rows), write_bag(tmp_path / "bag", messages())):
        result = fieldtrial("validate", "husky", log, "--plots", "plots.svg").json
        assert result["windows"] == 30
        assert result["ideal"]["position_rmse_m"] < 0.002 and result["ideal"]["yaw_rmse_rad"] < 0.002
        assert 0.002 < result["position_rmse_m"] < 0.2
        assert "ideal robot" in "".join(ElementTree.parse("plots.svg").getroot().itertext())


def test_a_fit_finds_the_parameters_and_missions_run_its_file(tmp_path):
    log = write_table(tmp_path / "hall.csv", HEADER, drive(120))
    result = fieldtrial("calibrate", "husky", log, "--out", "ours.yaml").json
    found = {it["name"]: it["value"] for it in result["parameters"]}
    assert found["base_controller.delay"] == pytest.approx(DELAY, abs=0.06)
    assert found["base_controller.acceleration"] == pytest.approx(ACCELERATION, rel=0.1)
    assert {"base_controller.max_speed", "base_controller.max_yaw_rate"} <= set(result["undetermined"])
    assert result["held_out_windows"] == 20
    assert result["position_rmse_m"] < result["before"]["position_rmse_m"] / 5

    other = write_table(tmp_path / "other.csv", HEADER, list(drive(180))[2400:])
    assert fieldtrial("validate", "ours.yaml", other).json["position_rmse_m"] < 0.03
    vehicle = {"model": "ours.yaml", "driver": "waypoint", "route": [[0, 0], [10, 0], [10, 5]], "speed": 0.5}
    site = {"origin": ORIGIN, "generate": {"size": [100, 100]}}
    mission = {"version": 1, "site": site, "vehicles": {"ugv": vehicle}, "time_limit": 60}
    (tmp_path / "mission.yaml").write_text(json.dumps(mission))
    assert fieldtrial("run", "mission.yaml", "--no-html").status == 0


def test_what_would_lose_a_fit_is_refused_first(tmp_path):
    log = write_table(tmp_path / "log.csv", HEADER, drive(30))
    short = write_table(tmp_path / "short.csv", HEADER, drive(10))
    silent = write_table(tmp_path / "silent.csv", ["t", *HEADER[3:]], [(it[0], *it[3:]) for it in drive(30)])
    (tmp_path / "kept.yaml").write_text("mine")
    for model, file, out, said in [
        ("husky", log, "kept.yaml", "--overwrite"),
        ("husky", log, "nowhere/new.yaml", "make the folder first"),
        ("husky", short, "new.yaml", "a fit needs 18 s"),
        ("husky", silent, "new.yaml", "has no commands"),
        ("quadrotor", log, "new.yaml", "quadrotor"),
    ]:
        result = fieldtrial("calibrate", model, file, "--out", out)
        assert result.status == 2 and said in result.messages
    assert (tmp_path / "kept.yaml").read_text() == "mine" and not (tmp_path / "new.yaml").exists()
