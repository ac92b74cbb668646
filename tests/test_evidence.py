"""What a run keeps of its stack, and what its report shows of a failure."""

import contextlib
import json
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from console_helpers import MARKUP
from messages import recorded, stamp
from playwright.sync_api import sync_playwright
from product import ODOMETRY_ONLY, ROOT, TIMEOUT, fieldtrial, finish
from rosbags.highlevel import AnyReader
from test_rosbridge import Client, server
from websockets.exceptions import ConnectionClosed

pytestmark = pytest.mark.real_time

WARNING = f"</script>{MARKUP} `x`"
TOPICS = ["/costmap", "/heat", "/flood", "/events", "/silent"]


def write_mission(folder, sensors, driver="waypoint", **changes):
    vehicle = {"model": "fed_alpha", "driver": driver, "route": [[-30, 0], [30, 0]], "speed": 4}
    mission = {
        "version": 1,
        "site": {
            "origin": {"lat": 47, "lon": 8},
            "generate": {"size": [120, 80], "relief": 0},
            "layers": [{"walls": {"from": {"line": [[0, -8], [0, 8]]}, "name": "wall"}}],
        },
        "vehicles": {"ugv": {**vehicle, "sensors": sensors}},
        "time_limit": 11,
        **changes,
    }
    (folder / "mission.yaml").write_text(json.dumps(mission))
    return folder / "mission.yaml"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def open_report(browser, folder):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
    page.goto((folder / "report.html").as_uri(), timeout=1000 * TIMEOUT)
    assert errors == []
    return page


@pytest.fixture(scope="module")
def crash(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crash")
    mission = write_mission(
        folder, ["odometry", "scan"], "ros", ros={"record": TOPICS, "record_limit": "9 MB"}
    )
    stack = "API_TOKEN=hunter2 " + shlex.join(["python3", f"{ROOT}/tests/ros/talkative_driver.py", WARNING])
    result = fieldtrial("run", mission, "--stack", stack, "--label", f"<b>={MARKUP}", "--out", folder / "run")
    assert result.status == 1 and result.metric("collisions") >= 1, result.messages
    return folder / "run", result


def test_the_record_has_the_stacks_topics_of_any_type_and_qos_in_mission_time(crash):
    topics = recorded(crash[0])
    assert topics["/stack/heat"][0].temperature == 36.6
    assert topics["/stack/costmap"][0].info.width == 40
    assert WARNING in [line.msg for line in topics["/stack/rosout"]]
    with AnyReader([crash[0] / "record.mcap"]) as reader:
        plans = [channel for channel in reader.connections if channel.topic == "/stack/plan"]
        arrivals = np.array([time * 1e-9 for _, time, _ in reader.messages(plans)])
    ages = arrivals - [stamp(plan) for plan in topics["/stack/plan"]]
    assert len(ages) > 5 and ages.min() >= -1e-6 and np.median(ages) < 0.9


def test_a_flood_is_thinned_to_its_share_up_to_the_end_and_the_report_says_so(crash):
    folder, result = crash
    with AnyReader([folder / "record.mcap"]) as reader:
        flood = [channel for channel in reader.connections if channel.topic == "/stack/flood"]
        times, sizes = zip(
            *[(time * 1e-9, len(data)) for _, time, data in reader.messages(flood)], strict=True
        )
    assert 0.4e6 < sum(sizes) < 1e6 and max(times) > 9
    warnings = "\n".join(result.json["warnings"])
    assert re.search(r"lacks \d+ of the \d+ messages on /flood", warnings)
    assert "names /silent, but no message came" in warnings and "/heat" not in warnings


def test_what_a_stack_says_is_never_scored_and_the_run_replays(crash):
    folder, result = crash
    assert result.metric("rollover") is False and recorded(folder)["/stack/events"]
    assert fieldtrial("replay", folder).json == result.json


def test_no_file_of_the_run_has_the_secret(crash):
    folder, result = crash
    assert result.json["tested"]["command"].startswith("API_TOKEN=*** python3 ")
    assert result.json["tested"]["labels"] == {"<b>": MARKUP}
    assert [file.name for file in folder.iterdir() if b"hunter2" in file.read_bytes()] == []


def test_the_page_shows_the_plan_the_belief_and_the_log_as_text(crash, browser):
    page = open_report(browser, crash[0])
    assert page.locator("#events .stack_warning").count() == 1
    assert WARNING in page.locator("#events .stack_warning").inner_text()
    assert MARKUP in page.locator("header .facts").inner_text()

    def last_point(selector):
        return np.array(page.locator(selector).get_attribute("points").split()[-1].split(","), float)

    true = last_point("#map .driven")
    assert last_point("#map polyline.belief") - true == pytest.approx([0, -3], abs=0.2)
    assert last_point("#map .stack-plan") - true == pytest.approx([9, -4.5], abs=0.5)
    text = page.locator(".lead-up", has_text="hit wall").first.inner_text()
    assert WARNING in text and "asked for 4.0 m/s" in text
    assert re.search(r"believed position was off by (2\.9|3\.0)", text)
    assert re.search(r"/costmap came (\S+) s before, and had no obstacle within 1 m", text)[1] > "6"


def test_the_page_prints_with_nothing_cut_off(crash, browser, tmp_path):
    open_report(browser, crash[0]).pdf(path=tmp_path / "report.pdf", format="A4")
    subprocess.run(["pdftotext", "-bbox", tmp_path / "report.pdf"], check=True)
    boxes = (tmp_path / "report.html").read_text()
    words = re.findall(r">([^<]+)</word>", boxes)
    assert {"FAIL", "Criteria", "Digest", "commanded"} <= set(words) and "Play" not in words
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', boxes))) < 595 - 30


def test_first_sight_is_where_the_range_begins_and_a_dead_sensor_delivers_nothing(browser, tmp_path):
    sensors = [
        {"lidar": {"name": "short", "range": [0.5, 12], "mount": {"x": 2.6, "z": 1}}},
        {"lidar": {"name": "dead"}},
    ]
    sensors.append(
        {"camera": {"name": "rear", "width": 64, "height": 36, "mount": {"x": -3, "yaw": "180 deg"}}}
    )
    events = [{"when": {"time": 1}, "do": [{"fault": {"vehicle": "ugv", "in": "dead", "drop": "100 %"}}]}]
    fieldtrial("run", write_mission(tmp_path, sensors, events=events), "--out", tmp_path / "run")
    text = open_report(browser, tmp_path / "run").locator(".lead-up", has_text="hit wall").first.inner_text()
    before, distance = map(
        float, re.search(r"short first had wall .*?, (\S+) s before, from (\S+) m", text).groups()
    )
    assert distance == pytest.approx(11.7, abs=0.5) and before == pytest.approx(distance / 4, abs=0.2)
    assert "short delivered 60 of the 60" in text and "rear never had wall in sight" in text
    assert "dead delivered 0 of the 60" in text
    assert "At 0:01.0, the mission injected a fault into dead of ugv (drop 100 %)." in text
    assert "faces 180° to the" in text and "asked for 4.0 m/s. The ground was firm_ground" in text


def test_the_commit_is_that_of_the_stacks_file_and_says_if_it_was_changed(tmp_path):
    def git(*arguments):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
        return subprocess.run(
            command, cwd=tmp_path / "stack", check=True, capture_output=True, text=True
        ).stdout

    def tested(stack, *flags):
        options = ["--rosbridge", 0, "--no-html", "--stack", stack, *flags]
        return fieldtrial("run", write_mission(tmp_path, [], "ros"), *options, cwd=tmp_path).json["tested"]

    (tmp_path / "stack").mkdir()
    for name in ("start.sh", "other.sh"):
        (tmp_path / "stack" / name).write_text("exit 1")
    git("init"), git("add", "start.sh"), git("commit", "-m", "Start")
    commit, found = git("rev-parse", "HEAD").strip(), tested("sh stack/start.sh")
    assert (found["commit"], found["commit_of"], found["has_changes"]) == (commit, "stack/start.sh", False)
    (tmp_path / "stack/start.sh").write_text("exit 2")
    assert tested("sh stack/start.sh")["has_changes"] is True
    assert tested("sh stack/other.sh")["commit"] is None
    (tmp_path / "a link").symlink_to("stack")
    for command in ["sh 'a link/start.sh'", "cd stack && sh start.sh", "cd stack; false"]:
        assert tested(command)["commit"] == commit, command
    assert tested("cd stack; sh $UNKNOWN/start.sh")["commit"] is None
    given = tested("sh stack/start.sh", "--stack-image", "stack:1.2")
    assert (given["image"], given["commit"]) == ("stack:1.2", None)


def test_over_rosbridge_diagnostics_are_shown_and_an_unknown_type_is_kept_as_json(mission, browser):
    settings = (
        "--set",
        "ros.record=[/custom]",
        "--set",
        "time_limit=3",
        "--set",
        "vehicles.ugv.sensors=[odometry]",
    )
    with server(mission, *settings) as process:
        client = Client(process.url)
        client.send("advertise", topic="/diagnostics", type="diagnostic_msgs/DiagnosticArray")
        client.send("advertise", topic="/custom", type="own_msgs/Thing")
        for level in (0, 2, 2):
            status = {"level": level, "name": "lidar", "message": MARKUP}
            client.send("publish", topic="/diagnostics", msg={"status": [status]})
        client.send("publish", topic="/custom", msg={"size": 3})
        client.send("publish", topic="/ugv/cmd_vel", msg={"linear": {"x": 1}})
        finish(process)
    folder = mission.parent / "run"
    assert [json.loads(message.data) for message in recorded(folder)["/stack/custom"]] == [{"size": 3}]
    fieldtrial("score", folder, "--out", folder, "--overwrite")
    lines = open_report(browser, folder).locator("#events .stack_warning span").all_inner_texts()
    assert lines == [f"[ERROR] [lidar]: diagnostics, error: {MARKUP}"]


@pytest.mark.parametrize(
    ("ros", "message"),
    [
        ({"record": ["plan"]}, "cannot name a topic"),
        ({"record": [f"/{MARKUP}"]}, "cannot name a topic"),
        ({"record": ["/ugv/odom"]}, "the simulator itself publishes"),
        ({"record_limit": 50}, "50"),
    ],
)
def test_what_cannot_be_recorded_is_refused(tmp_path, ros, message):
    result = fieldtrial("check", write_mission(tmp_path, ["odometry"], "ros", ros=ros))
    assert result.status == 2 and message in json.dumps(result.json)


def test_the_costmap_and_the_log_are_those_of_the_last_moment(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ros = {"lock_step": "100 ms", "record": ["/late", "/far"]}
    mission = write_mission(tmp_path, ["odometry", {"scan": {"on_demand": True}}], "ros", ros=ros)

    def grid(x, cost):
        info = {"resolution": 20, "width": 1, "height": 1, "origin": {"position": {"x": x, "y": -10}}}
        return {"header": {"frame_id": "map"}, "info": info, "data": [cost]}

    with server(mission) as process:
        client, east = Client(process.url), -30
        for topic in ("/late", "/far"):
            client.send("advertise", topic=topic, type="nav_msgs/OccupancyGrid")
        client.send("advertise", topic="/rosout", type="rcl_interfaces/Log")
        for topic in ("/ugv/odom", "/ugv/step"):
            client.send("subscribe", topic=topic)
        for motor in (1, 2):
            client.send("publish", topic="/rosout", msg={"level": 30, "msg": f"motor {motor} is hot"})
        with contextlib.suppress(ConnectionClosed):
            while frame := client.next(op="publish"):
                if frame["topic"] == "/ugv/odom":
                    east = frame["msg"]["pose"]["pose"]["position"]["x"]
                    continue
                # The nose is 2.5 m ahead, so this is true only in the last one or two steps.
                client.send("publish", topic="/late", msg=grid(-10, 100 if east > -3.4 else 0))
                client.send("publish", topic="/far", msg=grid(-40, 0))
                client.send("publish", topic="/ugv/cmd_vel", msg={"linear": {"x": 4}})
                client.send("publish", topic="/ugv/step_done", msg=frame["msg"])
        finish(process)
    fieldtrial("score", "run", "--out", "run", "--overwrite")
    text = open_report(browser, tmp_path / "run").locator(".lead-up", has_text="hit wall").first.inner_text()
    assert re.search(r"/late came 0\.[01] s before, and had an obstacle", text)
    assert re.search(r"/far came 0\.[01] s before, and knew nothing of the place", text)
    assert "motor 1 is hot" in text and "motor 2 is hot" in text
    assert "scan measures only on demand" in text and "scan delivered" not in text


def test_a_resumed_run_names_what_was_tested_before(mission):
    fieldtrial("run", mission, *ODOMETRY_ONLY, "--save-at", 1, "--label", "stack=old", "--out", "saved")
    tested = fieldtrial("resume", "saved", "--no-html", "--label", "stack=new").json["tested"]
    time, earlier = tested["before_resuming"]
    assert (tested["labels"], time, earlier["labels"]) == ({"stack": "new"}, 1, {"stack": "old"})
