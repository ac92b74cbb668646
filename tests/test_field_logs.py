"""Real logs, against the figures that came with them. These tests run only where their folder is."""

import csv
import json

import numpy as np
import pytest
from product import ROOT, fieldtrial
from scipy.optimize import least_squares

FOLDER = ROOT.parent / "shared/field_logs"
if not FOLDER.is_dir():
    pytest.skip(f"there is no {FOLDER}", allow_module_level=True)
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
ROWS, STEP = 40, 0.05


def model_of(name):
    return name.split("_")[0].removesuffix(".csv")


@pytest.mark.parametrize("name", EXPECTED["bags"])
def test_a_bag_gives_its_figures(name):
    expected = EXPECTED["bags"][EXPECTED["bags"][name].get("same_as", name)]
    info = fieldtrial("log", "info", FOLDER / "bags" / name).json
    assert (info["start_ns"], round(info["duration_s"], 3)) == (expected["start_ns"], expected["duration_s"])
    assert {it["name"] for it in info["topics"]} == set(expected["topics"])
    for topic in info["topics"]:
        for key in topic.keys() & expected["topics"][topic["name"]].keys():
            assert topic[key] == pytest.approx(expected["topics"][topic["name"]][key], abs=0.006, rel=2e-4), (
                key
            )
    assert info["distance_m"] == pytest.approx(359 if "husky" in name else 84.18, rel=0.01)


def test_the_huskys_fixes_alone_give_its_distance_and_speed(tmp_path):
    bag = FOLDER / "bags/husky_gnss_ros1.bag"
    vehicle = {"model": "husky", "driver": "waypoint", "route": str(bag), "speed": 0.9}
    site = {"origin": {"lat": 42.376, "lon": -71.147}, "generate": {"size": [500, 500]}}
    mission = {"version": 1, "site": site, "vehicles": {"ugv": vehicle}, "time_limit": 600}
    (tmp_path / "mission.yaml").write_text(json.dumps(mission))
    for flags, top_speed in [((), 1.02), (("--pose-topic", "none"), 1.7)]:
        assert fieldtrial("log", "info", bag, *flags).json["distance_m"] == pytest.approx(359, rel=0.03)
        result = fieldtrial(
            "score", bag, "--mission", "mission.yaml", "--observed", "collisions=0", *flags, cwd=tmp_path
        )
        assert result.status == 0 and 1 < result.metric("speed_max") < top_speed
        assert result.metric("distance_travelled") == pytest.approx(359 - 3, rel=0.03)


@pytest.mark.parametrize("name", EXPECTED["drive"])
def test_the_ideal_robot_and_the_turn_rate_before_any_fit(name):
    expected, result = (
        EXPECTED["drive"][name],
        fieldtrial("validate", model_of(name), FOLDER / "drive" / name).json,
    )
    assert result["windows"] == expected["windows"]
    ideal = expected["ideal"] | {"gyro_yaw_rmse_rad": expected["yaw_against_gyro"]["ideal_rmse_rad"]}
    assert result["ideal"] == pytest.approx({key: ideal[key] for key in result["ideal"]}, rel=0.01)
    least, most = (0.35, 0.6) if "husky" in name else (0.5, 0.7)
    assert least < result["turn_rate_over_wheel_implied"]["model"] < most


def windows_of(rows):
    """Each column as an array of windows by rows, with the poses in the frame of each window's first row."""
    runs, run = [], []
    for row in rows:
        run = [*run, row] if row.get("commanded") != "0" else []
        if len(run) == ROWS:
            runs, run = [*runs, run], []
    data = {key: np.array([[float(row[key]) for row in run] for run in runs]) for key in rows[0]}
    yaw = np.unwrap(data["yaw"])
    place = (data["x"] + 1j * data["y"])[:, -1] - (data["x"] + 1j * data["y"])[:, 0]
    return data | {"end": place * np.exp(-1j * yaw[:, 0]), "turn": yaw[:, -1] - yaw[:, 0]}


def baseline_misses(numbers, data, robot):
    """Of a first-order lag on the speed and the yaw rate: in position, in yaw, and against the gyro."""
    gain_v, gain_w, tau_v, tau_w = numbers
    speed = robot["wheel_radius_m"] * (data["wheel_left"] + data["wheel_right"])[:, 0] / 2
    rate, place, yaw = data["gyro_z"][:, 0], 0j, 0.0
    for row in range(ROWS - 1):
        wanted = [np.clip(data[f"cmd_{it}"][:, row], -robot[f"max_{it}"], robot[f"max_{it}"]) for it in "vw"]
        speed = speed + (gain_v * wanted[0] - speed) * (1 - np.exp(-STEP / tau_v))
        rate = rate + (gain_w * wanted[1] - rate) * (1 - np.exp(-STEP / tau_w))
        place, yaw = place + speed * np.exp(1j * (yaw + rate * STEP / 2)) * STEP, yaw + rate * STEP
    return abs(place - data["end"]), yaw - data["turn"], yaw - data["gyro_z"][:, :-1].sum(axis=1) * STEP


@pytest.mark.long
@pytest.mark.parametrize("name", EXPECTED["drive"])
def test_a_fitted_model_beats_the_baseline_on_the_last_third(tmp_path, name):
    with (FOLDER / "drive" / name).open() as file:
        rows = list(csv.DictReader(file))
    commanded = [index for index, row in enumerate(rows) if row.get("commanded") != "0"]
    cut = commanded[len(commanded) * 2 // 3 // ROWS * ROWS]
    for part, own in [("first", rows[:cut]), ("last", rows[cut:])]:
        with (tmp_path / f"{part}.csv").open("w") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(own)
    assert (
        fieldtrial("calibrate", model_of(name), "first.csv", "--out", "fitted.yaml", cwd=tmp_path).status == 0
    )
    ours = fieldtrial("validate", "fitted.yaml", "last.csv", cwd=tmp_path).json

    judged = [0, 1] if name in ("husky.csv", "warthog_grass_continuous.csv") else [2]
    robot, first = EXPECTED["drive"][name], windows_of(rows[:cut])
    fit = least_squares(
        lambda numbers: np.concatenate([baseline_misses(numbers, first, robot)[it] for it in judged]),
        [1, 0.5, 0.3, 0.3],
        bounds=([0, 0, 0.01, 0.01], [2, 2, 5, 5]),
    )
    theirs = [np.sqrt(np.mean(it**2)) for it in baseline_misses(fit.x, windows_of(rows[cut:]), robot)]
    keys = ["position_rmse_m", "yaw_rmse_rad", "gyro_yaw_rmse_rad"]
    print(
        name,
        {
            keys[
                it
            ]: f"{ours[keys[it]]:.3f} ({ours['no_disturbance'][keys[it]]:.3f}) against {theirs[it]:.3f}"
            for it in judged
        },
    )
    assert all(ours[keys[it]] < theirs[it] for it in judged)
