"""The environments against Gymnasium's own checker, its own vector environments, and the command."""

import json
import math
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from product import ROOT
from product import fieldtrial as command
from python_helpers import field, python, wall

import fieldtrial
from fieldtrial import InputError, MissionEnv, Simulation

NAME = "fieldtrial/Mission-v0"
AHEAD = np.array([1, 0], np.float32)
SMALL = {"width": 32, "height": 24}
BUNDLED = sorted(it.stem for it in (ROOT / "missions/profiles").glob("*.yaml"))


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def to_the_end(env, action=AHEAD, seed=1):
    """The sum of the rewards, and the results of the last step."""
    env.reset(seed=seed)
    total = 0
    while True:
        _, reward, terminated, truncated, info = env.step(action)
        total += reward
        if terminated or truncated:
            return total, terminated, truncated, info


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "mission",
    [
        field(["scan", "lidar", {"depth_camera": SMALL}, "odometry", "imu", "gnss", "detector"]),
        field([], "waypoint"),
        "quadrotor_rings",
        "auv_survey",
    ],
)
def test_the_checker_of_gymnasium_has_no_warning(mission):
    check_env(gymnasium.make(NAME, mission=mission, render_mode="rgb_array").unwrapped)


@pytest.mark.parametrize("name", BUNDLED)
def test_a_reset_of_any_bundled_mission_starts_the_run_of_its_seed(name):
    env = MissionEnv(name)
    env.reset(seed=3)
    observation, info = env.reset(seed=2)
    assert observation in env.observation_space
    for _ in range(2):
        observation, *_ = env.step(np.full(env.action_space.shape, 0.5))
    assert observation in env.observation_space
    # Saving loads the mission anew, and refuses a run that differs.
    report = env.save("run", html=False)
    assert (report["digest"], report["seed"], report["parameters"]) == (env.digest, 2, info["parameters"])


def test_each_seed_draws_its_own_parameters_places_and_events(tmp_path):
    parameters = {"site": {"one_of": [wall(tmp_path, 5), wall(tmp_path, 8)]}}
    actors = {"walker": {"model": "person", "at": [-10, 0], "scatter": 4}}
    events = [{"when": {"time": 0.1}, "chance": 0.5, "do": [{"signal": "stop"}]}]
    gusts = {"wind": {"from": "0 deg", "speed": 5, "gusts": 3}}
    for number, keys in enumerate([{}, {"actors": actors}, {"events": events}, {"environment": gusts}, {}]):
        mission = field(
            [{"scan": {"mount": {"x": 0, "z": 1}, "noise": 0.001}}],
            site="$site",
            parameters=parameters,
            **keys,
        )
        if number == 4:
            parameters["speed"], mission["vehicles"]["ugv"]["speed"] = {"between": [0.5, 1]}, "$speed"
        env, walls = MissionEnv(mission), set()
        for seed in range(8):
            (observation, info), simulation = env.reset(seed=seed), Simulation(mission, seed)
            walls.add(round(float(observation["scan"][360])))
            assert f"wall_{round(float(observation['scan'][360]))}" in info["parameters"]["site"]
            observation, *_ = env.step(AHEAD)
            simulation.drive(float(info["parameters"].get("speed", 1)))
            simulation.step()
            assert (env.digest, info["parameters"]) == (simulation.digest, simulation.parameters)
            if "events" in keys:
                assert observation["orders/signals"].tolist() == [len(simulation.read_all("/mission/signal"))]
        assert walls == {5, 8}


def test_the_end_of_the_task_is_told_from_the_end_of_time(tmp_path):
    total, *ends, info = to_the_end(MissionEnv(field()))
    assert ends == [True, False] and info["is_success"] and total == pytest.approx(19 + 10, abs=0.05)
    total, *ends, info = to_the_end(MissionEnv(field(time_limit=5)))
    assert ends == [False, True] and not info["is_success"] and total == pytest.approx(info["true_state"][0])
    total, *ends, info = to_the_end(MissionEnv(field(site=wall(tmp_path, 5))))
    assert ends == [True, False] and info["collided"] and total == pytest.approx(info["true_state"][0] - 10)
    _, *ends, info = to_the_end(
        MissionEnv(field(site=wall(tmp_path, 5), time_limit=8), end_at_collision=False)
    )
    assert ends == [False, True]


def test_arriving_is_no_success_if_a_criterion_has_failed():
    env = MissionEnv(
        field(criteria=[{"metric": "speed_max", "at_most": 0.8}]), reward=lambda info: info["is_success"]
    )
    assert to_the_end(env)[:2] == (0, True) and env.report()["verdict"] == "fail"
    assert to_the_end(env, AHEAD * 0.7)[:2] == (1, True)
    assert env.step(AHEAD)[1:3] == (0, True)


@pytest.mark.parametrize("x", [5, 25])
def test_a_saved_episode_has_its_report_and_replays(tmp_path, x):
    env = MissionEnv(field(["scan"], "waypoint", site=wall(tmp_path, x)))
    to_the_end(env)
    saved, replayed = env.save("run", html=False), command("replay", "run").json
    assert saved == replayed and saved["verdict"] == ("pass" if x > 20 else "fail")
    notes = {"warnings": [], "inputs": []}
    assert saved | notes == env.report() | notes and "true_state" in saved["aids"]


def test_observations_agree_with_the_geometry_and_hold_no_true_state(tmp_path):
    mount = {"mount": {"x": 0, "z": 1}}
    mission = field(
        [{"lidar": mount}, {"odometry": {"drift": {"position": 10}}}, "gnss"], site=wall(tmp_path, 9)
    )
    mission["vehicles"]["ugv"]["heading"] = "0 deg"
    env = MissionEnv(mission)
    observation, _ = env.reset(seed=1)
    assert observation["orders/goal"] == pytest.approx([20, 0, 0], abs=1e-3)
    assert observation["orders/goal_offset"] == pytest.approx([0, -20, 0], abs=0.01)
    # The wall is to the right, a quarter turn after the first column. The top beam rises by 15 degrees.
    assert observation["lidar/points"][[15, 15], [450, 1350]] == pytest.approx(
        [9 / math.cos(math.radians(15)), 120], abs=0.01
    )
    for _ in range(100):
        observation, *_, info = env.step(AHEAD)
    assert observation["gnss/fix"][[1, 3]] == pytest.approx([info["true_state"][1], 1], abs=0.6)
    believed, true = (math.dist(it[:2], (20, 0)) for it in (observation["odom"], info["true_state"]))
    assert np.hypot(*observation["orders/goal_offset"][:2]) == pytest.approx(believed, abs=1e-3)
    assert abs(believed - true) > 0.05
    assert "orders/goal_offset" not in MissionEnv(field(["scan"])).observation_space.spaces


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_the_native_vector_environment_gives_what_gymnasiums_own_give(tmp_path, mode):
    mission = field(
        [{"lidar": {"beams": 4, "columns": 1024, "noise": 0.01}}], site=wall(tmp_path, 1), time_limit=1.5
    )
    # The second is forked after the first has started its threads.
    native, theirs = (gymnasium.make_vec(NAME, 3, it, mission=mission) for it in (None, mode))
    assert (
        isinstance(native, fieldtrial.MissionVectorEnv)
        and native.observation_space == theirs.observation_space
    )
    assert data_equivalence(native.reset(seed=4)[0], theirs.reset(seed=4)[0], exact=True)
    ends = np.zeros(2)
    for actions in np.random.default_rng(1).uniform([[0.9, 0], [-1, -1], [0, -1]], [1, 0.1], (40, 3, 2)):
        (*own, own_info), (*other, info) = native.step(actions), theirs.step(actions)
        assert data_equivalence(tuple(own), tuple(other), exact=True)
        assert all(np.array_equal(own_info[key], info[key]) for key in ("true_state", "is_success", "_time"))
        ends += [own[2].sum(), own[3].sum()]
    assert ends.all()
    mask = np.array([False, True, False])
    assert data_equivalence(
        *(it.reset(options={"reset_mask": mask})[0] for it in (native, theirs)), exact=True
    )
    theirs.close()


def test_wrong_use_is_named():
    env = MissionEnv(field())
    with pytest.raises(RuntimeError, match="reset"):
        env.step(AHEAD)
    env.reset()
    for call, said in [
        (lambda: env.step([1, math.nan]), "NaN"),
        (lambda: env.step([1, 0, 0]), "shape"),
        (lambda: MissionEnv(field(), period=0.033), "multiple of 0.005"),
        (lambda: MissionEnv(field(), vehicle="ugw"), "did you mean `ugv`"),
        (lambda: MissionEnv(field(), action_scale=[1]), "speed, yaw rate"),
        (lambda: fieldtrial.MissionVectorEnv(field(), 0), "0 environments"),
    ]:
        with pytest.raises(InputError, match=said):
            call()


def test_the_barn_example_arrives_and_scores_by_the_rules():
    folder = ROOT.parent / "shared/barn"
    if not folder.is_dir():
        pytest.skip(f"there is no {folder}")
    result = python(
        ROOT / "examples/barn/benchmark.py", folder / "original", "--worlds=0", "--runs=1", "--out=a.csv"
    )
    assert "success 100.0%" in result.stdout, result.stderr
    *_, seconds, score = Path("a.csv").read_text().splitlines()[1].split(",")
    best = json.loads((folder / "worlds.jsonl").read_text().splitlines()[0])["reference_length_m"] / 2
    assert float(seconds) > 9 / 2 and float(score) == pytest.approx(
        best / np.clip(float(seconds), 2 * best, 8 * best), abs=1e-4
    )


def test_depth_is_in_metres_up_to_the_range_of_the_camera(tmp_path):
    camera = {"depth_camera": {"width": 8, "height": 8, "range": [0.2, 20], "mount": {"x": 0, "z": 1}}}
    for x, expected in ((9, 9), (30, 20)):
        observation, _ = MissionEnv(field([camera], site=wall(tmp_path, x))).reset()
        assert observation["camera/depth/image_raw"][3, 4] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("speed", [-1, 1])
def test_moving_during_a_wait_earns_nothing(speed):
    events = [
        {"when": {"time": 5}, "do": [{"wait": "ugv"}]},
        {"when": {"time": 10}, "do": [{"resume": "ugv"}]},
    ]
    env, total = MissionEnv(field(events=events)), 0
    observation, info = env.reset(seed=1)
    while not info["terminated"]:
        observation, *_, info = env.step([1 if observation["orders/target_speed"][0] else speed, 0])
        total += info["progress"]
    assert total < 19.05


def test_a_reset_finds_its_files_from_another_folder_and_tells_its_scale(tmp_path, monkeypatch):
    parameters = {
        "site": {"one_of": [wall(tmp_path, x).name for x in (5, 8)]},
        "speed": {"between": [0.3, 1]},
    }
    mission = field(site="$site", parameters=parameters)
    mission["vehicles"]["ugv"]["speed"] = "$speed"
    env = MissionEnv(mission)
    monkeypatch.chdir("/")
    draws = [(env.reset(seed=seed)[1]["parameters"], env.action_scale[0]) for seed in range(8)]
    assert len({drawn["site"] for drawn, _ in draws}) == 2
    assert all(float(drawn["speed"]) == scale for drawn, scale in draws)
    assert env.report()["verdict"] == "invalid"


def test_the_vector_environment_takes_a_limit_of_steps():
    envs = gymnasium.make_vec(NAME, 2, mission=field(), max_episode_steps=2)
    envs.reset()
    assert [envs.step([AHEAD, AHEAD])[3].all() for _ in range(5)] == [False, True, False, False, True]
