"""Craft flown from the console in Chromium, directly and over STANAG 4586."""

import json
import re
import shutil

import pytest
from console_helpers import console
from link_helpers import open_port
from playwright.sync_api import expect, sync_playwright
from product import TIMEOUT, fieldtrial
from stanag import frame, unpack
from test_console_browser import on_screen

pytestmark = pytest.mark.real_time

MISSION = """\
version: 1
name: Meadow
site:
  origin: {lat: 47.167, lon: -88.504}
  generate: {size: [600 m, 600 m], relief: 1 m}
vehicles:
  drone: {model: quadrotor, driver: nobody, at: [0, 0], speed: 5 m/s}
phases: [{name: flight, until: {time: 9 h}}]
time_limit: 10 h
"""


@pytest.fixture
def page(tmp_path):
    """With a run under way. It fails the test if a script throws."""
    (tmp_path / "meadow.yaml").write_text(MISSION)
    with sync_playwright() as playwright, console(tmp_path, "--stanag", "0") as server:
        browser, errors = playwright.chromium.launch(executable_path=shutil.which("chromium")), []
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(1000 * TIMEOUT)
        page.on("pageerror", errors.append)
        page.goto(server.url)
        expect(page.locator("#map image").first).to_be_visible()
        page.get_by_label("Pace").select_option("5")
        page.get_by_role("button", name="Start").click()
        expect(page.locator("#flying")).to_be_visible()
        yield page
    assert errors == []


def gauge(page, name):
    return page.locator("#gauges").get_by_label(name).locator("text").last


def press(page, button, *points):
    page.get_by_role("button", name=button, exact=True).click()
    for point in points:
        page.mouse.click(*on_screen(page, point))


@pytest.mark.parametrize("link", ["Direct", "STANAG 4586"])
def test_a_quadrotor_takes_off_steers_loiters_and_lands(page, tmp_path, link):
    state = page.locator("#link-state")

    def expect_mode(mode):
        if link != "Direct":
            expect(state).to_have_text(re.compile(rf"Mode: {mode}\s\d+ sent, \d+ received, 0 dropped"))

    page.get_by_label("Link").select_option(link)
    expect_mode("none")
    press(page, "Take off")
    expect(gauge(page, "Height")).to_have_text(re.compile(r"^(9|10)\.\d m high"))
    expect_mode("launch")
    page.locator("#course").fill("300")
    press(page, "Steer")
    expect(gauge(page, "Heading")).to_have_text("300°")
    expect_mode("flight director")
    page.locator("#pace").fill("15")
    press(page, "Loiter…", [0, 20])
    expect(gauge(page, "Speed")).to_have_text(re.compile(r"^1[45]\.\d km/h"))
    expect_mode("loiter")
    press(page, "Land…", [20, 10])
    page.keyboard.press("Enter")
    expect(gauge(page, "Height")).to_have_text(re.compile(r"^-?0\.\d m high"))
    expect_mode("autoland")
    press(page, "Stop")
    expect(page.locator("#state")).to_contain_text("INVALID")

    (run,) = (tmp_path / "runs").iterdir()
    report = json.loads((run / "report.json").read_text())
    assert len(report["warnings"]) == 4 and fieldtrial("replay", run).json["digest"] == report["digest"]


def test_over_the_link_a_refusal_is_shown_a_silent_page_halts_and_another_station_takes_over(page):
    state = page.locator("#link-state")
    page.get_by_label("Link").select_option("STANAG 4586")
    expect(state).to_contain_text("Mode: none")
    page.locator("#pace").fill("900")
    press(page, "Loiter…", [0, 20])
    expect(page.locator("#toast")).to_contain_text("refused: a speed that the vehicle cannot keep")
    expect(state).to_contain_text("not acknowledged")

    press(page, "Manual")
    page.keyboard.down("r")
    expect(gauge(page, "Climb")).to_have_text("↑ 2.0 m/s")
    press(page, "Manual")
    expect(page.locator("#events")).to_contain_text("halted drone")

    port = int(page.locator("#events").get_by_text("Listening for").inner_text().split(":")[-1])
    with open_port() as other:
        other.sendto(frame(1, -1, -1, 0, 0, 0x04, 0, 2, 0), ("127.0.0.1", port))
        assert next(unpack(other.recv(2000)))[2][5] == 1
        expect(state).to_contain_text("Another station has control")
        press(page, "Hold")
        expect(page.locator("#toast")).to_contain_text("a station that is not in control")
