"""The viewer, off screen and in a window under Xvfb, on Mesa's software driver."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from product import FIELDTRIAL, TIMEOUT, fieldtrial, finish, gdal, start

NO_DISPLAY = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
SMALL = ["--size", "480x270"]


def vehicle(north):
    return {"model": "fed_alpha", "driver": "waypoint", "route": [[-30, north], [30, north]], "speed": 5}


def write_mission(folder, layers=(), **changes):
    mission = {
        "version": 1,
        "name": "Yard",
        "site": {
            "origin": {"lat": 47.0, "lon": -88.0},
            "generate": {"size": [120, 120], "relief": 0.5},
            "layers": layers,
        },
        "vehicles": {"ugv": vehicle(0), "escort": vehicle(30)},
        "time_limit": 16,
        **changes,
    }
    (folder / "mission.yaml").write_text(json.dumps(mission))
    return folder / "mission.yaml"


@pytest.fixture(scope="module")
def crash(tmp_path_factory):
    """A run into a container, over a photograph that is red in the north and blue in the south."""
    folder = tmp_path_factory.mktemp("crash")
    cv2.imwrite(
        str(folder / "photo.png"), np.repeat([[[0, 0, 220]] * 8, [[220, 0, 0]] * 8], 4, 0).astype("u1")
    )
    corners = ["-a_srs", "EPSG:4326", "-a_ullr", -88.001, 47.001, -87.999, 46.999]
    gdal("gdal_translate", *corners, folder / "photo.png", folder / "photo.tif")
    layers = [{"imagery": "photo.tif"}, {"objects": {"from": {"points": [[15, 0]]}, "model": "container"}}]
    result = fieldtrial("run", write_mission(folder, layers), "--out", folder / "run", "--no-html")
    assert result.status == 1 and result.metric("collisions") >= 1, result.messages
    return folder / "run", result.json


def screenshot(run, file, *options):
    result = fieldtrial("view", run, "--screenshot", file, *options, env=NO_DISPLAY)
    return result, cv2.imread(str(file))


@pytest.mark.long
def test_a_screenshot_needs_no_display_and_shows_the_imagery_north_up(crash, tmp_path):
    run, report = crash
    result, picture = screenshot(run, tmp_path / "view.png", "--camera", "overhead")
    assert (result.status, result.json["time_s"]) == (0, report["sim_time_s"]), result.messages
    assert picture.shape == (720, 1280, 3)
    (north_blue, _, north_red), (south_blue, _, south_red) = (
        picture[rows, 500:600].mean((0, 1)) for rows in [slice(40, 90), slice(590, 640)]
    )
    assert north_red > 2 * north_blue and south_blue > 2 * south_red


def test_the_picture_is_of_the_record_and_not_of_a_new_simulation(crash, tmp_path):
    run = shutil.copytree(crash[0], tmp_path / "run")
    inputs = json.loads((run / "inputs.json").read_text())
    (run / "inputs.json").write_text(json.dumps({**inputs, "settings": ["vehicles.ugv.speed=1"]}))
    (_, recorded), (result, shown) = (screenshot(it, tmp_path / "view.png", *SMALL) for it in (crash[0], run))
    assert result.status == 0 and np.array_equal(recorded, shown)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "there is no display"),
        (["--vehicle", "escrot"], "`escort`"),
        (["--screenshot", "view.jpg"], "end --screenshot with .png"),
        (["--screenshot", "view.png", "--at", "1h"], "give an earlier --at"),
        (["--screenshot", "nowhere/view.png", "--at", "0", *SMALL], "cannot write nowhere/view.png"),
    ],
)
def test_bad_input_is_explained(crash, tmp_path, options, words):
    result = fieldtrial("view", crash[0], *options, env=NO_DISPLAY, cwd=tmp_path)
    assert result.status == 2 and words in result.messages and result.json["errors"]


def test_a_missing_viewer_says_how_to_get_it(crash, tmp_path):
    alone = shutil.copy(FIELDTRIAL, tmp_path)
    result = fieldtrial("view", crash[0], program=alone, env={**NO_DISPLAY, "PATH": str(tmp_path)})
    assert result.status == 2 and "make viewer" in result.messages


class Desktop:
    """A display of its own, on which the viewer's title says what it shows."""

    def __init__(self, number):
        self.environment = {**NO_DISPLAY, "DISPLAY": f":{number}"}

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    def title(self):
        return self.xdotool("search", "--name", "fieldtrial$", "getwindowname")

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            assert time.monotonic() < deadline, self.title()
            time.sleep(0.05)

    def wait_for(self, words):
        self.wait_until(lambda: words in self.title())

    def focus(self, words):
        self.wait_for(words)
        self.xdotool("search", "--name", "fieldtrial$", "windowfocus", "--sync")
        # A key that is struck as the focus arrives may be lost or doubled, so these can be repeated.
        for key, camera in [("2", "orbit"), ("1", "chase")]:
            self.wait_until(lambda key=key, camera=camera: self.xdotool("key", key) or camera in self.title())

    def press(self, key, words):
        self.xdotool("key", key)
        self.wait_for(words)


@pytest.fixture
def desktop():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-noreset"]
    # Only the abstract socket is left, which belongs to this network namespace.
    command += ["-nolisten", "tcp", "-nolisten", "unix"]
    command.append("-r")  # On a busy machine, a key may be down for long enough to repeat.
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield Desktop(int(server.stdout.readline()))
        server.terminate()


def test_keys_and_the_mouse_work_the_window(crash, desktop):
    run, report = crash
    collision = next(metric["failure"] for metric in report["metrics"] if metric["name"] == "collisions")
    viewer = start("view", run, *SMALL, "--vehicle", "escort", env=desktop.environment)
    desktop.focus("Yard")
    desktop.xdotool("key", "space")
    desktop.press("Home", "| 0:00 | paused | escort, chase")
    desktop.press("Right", "| 0:05 | paused")
    desktop.press("Left", "| 0:00 | paused")
    desktop.press("n", f"| 0:{int(collision['time_s'] - 3):02} | paused | ugv")
    for key, camera in [("2", "orbit"), ("3", "overhead"), ("4", "on-board"), ("5", "site")]:
        desktop.press(key, f"ugv, {camera}")
    desktop.press("Tab", "escort, site")
    desktop.xdotool("search", "--name", "fieldtrial$", "mousemove", "--window", "%1", 140, 232, "click", 1)
    desktop.wait_for("| 0:04 | paused")
    desktop.xdotool("key", "Down")
    desktop.press("space", "playing, 0.5")
    desktop.press("End", "| 0:16 | ended")
    desktop.xdotool("key", "Escape")
    assert finish(viewer).status == 0


def test_watching_pausing_and_hurrying_a_live_run_change_nothing(desktop, tmp_path):
    mission = write_mission(tmp_path)
    unwatched = fieldtrial("run", mission, "--out", tmp_path / "unwatched", "--no-html")
    options = ["--out", tmp_path / "watched", "--no-html", "--view", "--rate", 0.1]
    run = start("run", mission, *options, env=desktop.environment)
    desktop.focus("live, 0.1")
    desktop.press("space", "live, paused")
    desktop.press("space", "live, 0.1")
    for rate in [0.25, 0.5, 1, 2]:
        desktop.press("Up", f"live, {rate}")
    # Faster still. The run may end before its title says so.
    desktop.xdotool("key", "Up", "Up")
    desktop.wait_for(f"| 0:{int(unwatched.json['sim_time_s']):02} | ended")
    desktop.xdotool("key", "Escape")
    assert finish(run).json == unwatched.json


def test_any_vehicle_can_be_driven_by_the_keys_and_the_run_still_replays(desktop, tmp_path):
    # The escort stands, and only an operator can take it into the zone that lies ahead of it on the left.
    mission = write_mission(
        tmp_path,
        zones={"goal": {"rectangle": [[-40, 33], [0, 60]]}},
        events=[{"name": "stay", "when": {"time": 0}, "do": [{"wait": "escort"}]}],
        phases=[{"name": "turn", "until": {"entered": {"vehicles": "escort", "zone": "goal"}}}],
        time_limit=TIMEOUT,
    )
    run = start("run", mission, "--out", tmp_path / "run", "--no-html", "--view", env=desktop.environment)
    desktop.focus("live")
    desktop.press("Tab", "escort")
    desktop.xdotool("keydown", "w", "keydown", "a")
    desktop.wait_for("ended")
    desktop.xdotool("keyup", "w", "keyup", "a", "key", "Escape")
    report = finish(run).json
    assert report["ending"] == "the last phase was finished" and "operator" in report["aids"]
    assert "took control of `escort`" in report["warnings"][0]
    assert fieldtrial("replay", tmp_path / "run").json == report
    result, _ = screenshot(tmp_path / "run", tmp_path / "view.png", *SMALL)
    assert (result.status, result.json["warnings"]) == (0, [])


def test_a_run_does_not_wait_for_a_viewer_that_has_stalled(desktop, tmp_path):
    options = ["--out", tmp_path / "run", "--no-html", "--view", "--rate", 4]
    run = start("run", write_mission(tmp_path), *options, env=desktop.environment)
    desktop.wait_until((tmp_path / "run").exists)
    viewer = int(Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text())
    os.kill(viewer, signal.SIGSTOP)
    desktop.wait_until((tmp_path / "run/report.json").exists)
    os.kill(viewer, signal.SIGKILL)
    assert finish(run).status == 0


def test_a_live_view_with_no_display_starts_no_run(tmp_path):
    result = fieldtrial("run", write_mission(tmp_path), "--view", "--out", tmp_path / "run", env=NO_DISPLAY)
    assert result.status == 2 and "no display" in result.messages and not (tmp_path / "run").exists()
