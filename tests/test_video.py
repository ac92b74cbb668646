"""Videos of a run, read back by OpenCV and by Chromium."""

import shutil

import cv2
import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from product import TIMEOUT, fieldtrial
from test_viewer import NO_DISPLAY, screenshot, vehicle, write_mission

SMALL = ("--size", "320x180")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("video")
    rear = {"camera": {"name": "rear", "on_demand": True, "mount": {"x": -3, "yaw": "180 deg"}}}
    vehicles = {"ugv": {**vehicle(0), "sensors": [{"camera": {"on_demand": True}}, rear]}}
    layers = [{"objects": {"from": {"points": [[-20, 0]]}, "model": "container"}}]
    mission = write_mission(folder, layers, vehicles=vehicles, time_limit=3)
    assert fieldtrial("run", mission, "--out", folder / "run", "--no-html").metric("collisions") >= 1
    return folder / "run"


def frames(file):
    video = cv2.VideoCapture(str(file))
    assert video.get(cv2.CAP_PROP_FPS) == 20
    return [video.retrieve()[1] for _ in iter(video.grab, False)]


def difference(first, second):
    middle = np.s_[60:140, 60:200]
    return np.abs(cv2.blur(first, (3, 3))[middle].astype(int) - cv2.blur(second, (3, 3))[middle]).mean()


def test_each_frame_shows_its_moment_from_the_chosen_camera(run, tmp_path):
    span = ("--from", "0.5", "--to", "2.5", "--rate", 2, "--camera", "on-board")
    result = fieldtrial("view", run, "--video", tmp_path / "-a b:c.mp4", *span, *SMALL, env=NO_DISPLAY)
    assert result.status == 0 and "Making the video: 50 %" in result.messages, result.messages
    assert [file.name for file in tmp_path.iterdir()] == ["-a b:c.mp4"]
    video = frames((tmp_path / "-a b:c.mp4").rename(tmp_path / "video.mp4"))
    first, last, rear = (
        screenshot(run, tmp_path / "view.png", "--at", time, "--camera", camera, *SMALL)[1]
        for time, camera in [(0.5, "on-board"), (2.5, "on-board"), (0.5, "rear")]
    )
    assert len(video) == 21 and difference(video[0], first) < 5 and difference(video[-1], last) < 5
    assert difference(video[0], last) > 10 and difference(video[0], rear) > 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--video", "a.avi"], "end --video with .mp4"),
        (["--video", "old.mp4", "--from", "9"], "the run ends at 3.0 s"),
        (["--video", "old.mp4", "--from", "2", "--to", "1"], "nothing to show"),
        (["--video", "old.mp4", "--camera", "raer"], "did you mean `rear`"),
        (["--video", "missing/a.mp4"], "cannot write missing/a.mp4"),
    ],
)
def test_a_bad_request_is_refused_and_spoils_no_file(run, tmp_path, options, message):
    (tmp_path / "old.mp4").write_text("kept")
    result = fieldtrial("view", run, *options, cwd=tmp_path)
    assert result.status == 2 and message in result.messages, result.messages
    assert [file.read_text() for file in tmp_path.iterdir()] == ["kept"]


def test_without_ffmpeg_the_message_says_what_to_install_before_any_run(run, tmp_path):
    for command in [("view", run, "--video", "a.mp4"), ("run", "first_drive", "--clips")]:
        result = fieldtrial(*command, cwd=tmp_path, env={"PATH": str(tmp_path)})
        assert result.status == 2 and "apt install ffmpeg" in result.messages
    assert list(tmp_path.iterdir()) == []


@pytest.mark.long
def test_the_page_plays_a_clip_of_the_collision(run, tmp_path):
    assert fieldtrial("score", run, "--out", tmp_path, "--clips", env=NO_DISPLAY).status == 1
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(1000 * TIMEOUT)
        page.goto((tmp_path / "report.html").as_uri())
        clip = page.locator("figure", has_text="hit").locator("video").first
        played = clip.evaluate("video => video.play().then(() => [video.videoWidth, video.duration])")
    assert played == pytest.approx([854, 4], abs=0.1)
