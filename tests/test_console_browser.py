"""The console, used in Chromium."""

import json
import re
import shutil

import numpy as np
import pytest
import yaml
from console_helpers import MARKUP, MISSION, console
from playwright.sync_api import expect, sync_playwright
from product import TIMEOUT, fieldtrial, gdal

pytestmark = pytest.mark.real_time
expect.set_options(timeout=1000 * TIMEOUT)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, tmp_path):
    """It fails the test if a script throws, an alert shows, or anything is asked of another server."""
    (tmp_path / "patrol.yaml").write_text(MISSION)
    context, errors = browser.new_context(viewport={"width": 1400, "height": 900}), []
    context.set_default_timeout(1000 * TIMEOUT)
    with console(tmp_path) as server:
        own = (server.url, "data:", "blob:")
        context.on("request", lambda request: request.url.startswith(own) or errors.append(request.url))
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        page = context.new_page()
        page.goto(server.url)
        expect(page.locator("#map image").first).to_be_visible()
        yield page
        context.close()
    assert errors == []


def on_screen(page, point):
    to_screen = "(svg, [x, y]) => new DOMPoint(x, -y).matrixTransform(svg.getScreenCTM()).toJSON()"
    at = page.locator("#map").evaluate(to_screen, point)
    return at["x"], at["y"]


def draw(page, tool, points, name, vehicle=None):
    page.get_by_role("button", name=tool).click()
    for point in points:
        page.mouse.click(*on_screen(page, point))
    if len(points) > 1:
        page.keyboard.press("Enter")
    page.get_by_label("Name").fill(name)
    if vehicle:
        page.locator("#choice").select_option(vehicle)
    page.get_by_role("button", name="OK").click()
    expect(page.locator("#selected-name")).to_have_text(name)


def drag(page, start, end):
    page.mouse.move(*on_screen(page, start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, end), steps=4)
    page.mouse.up()


def written(page):
    return yaml.safe_load(page.locator("#text").input_value())


def near(points):
    return [pytest.approx(point, abs=0.6) for point in points]


def test_a_route_is_drawn_saved_run_disturbed_and_reported(page, tmp_path):
    points = [[-60, -20], [0, -30], [60, 10]]
    draw(page, "Draw route", points, "south", vehicle="ugv")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#save")).to_be_disabled()
    saved = (tmp_path / "patrol.yaml").read_text()
    assert yaml.safe_load(saved)["routes"]["south"] == near(points)
    assert saved.startswith(MISSION.replace("[[-80, 0], [80, 0]]", "south"))
    assert (tmp_path / "patrol.yaml.bak").read_text() == MISSION

    page.get_by_role("button", name="Start").click()
    expect(page.locator("#state")).to_have_text("Running")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#state")).to_have_text("Paused")
    minutes, seconds = page.locator("#clock").inner_text().split(":")
    paused_at = 60 * int(minutes) + float(seconds)
    page.wait_for_function("() => document.getElementById('camera').naturalWidth > 100")
    page.get_by_label("Unit").select_option("localisation")
    page.get_by_label("Fault").select_option("bias")
    page.get_by_label("Amount").fill("y: 1 m")
    page.get_by_role("button", name="Inject").click()
    page.get_by_role("button", name="Fire").click()
    page.get_by_role("button", name="Step").click()
    expect(page.locator("#events")).to_contain_text(f"Event {MARKUP}")
    expect(page.locator("#clock")).to_have_text(re.compile(f"{(paused_at + 0.02) % 60:06.3f}$"))
    page.get_by_label("Operator").uncheck()
    expect(page.locator("#events li:visible", has_text="operator")).to_have_count(0)
    page.get_by_label("Pace").select_option("Flat out")
    page.get_by_role("button", name="Resume").click()

    with page.context.expect_page() as opened:
        page.locator("#state").get_by_role("link", name="Open report").click()
    expect(opened.value.locator("h1")).to_have_text(MARKUP)
    expect(opened.value.locator("#events")).to_contain_text("An operator injected a fault into localisation")
    expect(opened.value.locator("#map .driven")).to_have_count(1)
    expect(page.locator("#map .place-name")).to_have_text(MARKUP)
    page.get_by_role("tab", name="Past runs").click()
    expect(page.locator("#runs b")).to_have_text(MARKUP)
    assert page.locator("img[src=x]").count() == opened.value.locator("img[src=x]").count() == 0

    (run,) = (tmp_path / "runs").iterdir()
    report, replay = json.loads((run / "report.json").read_text()), fieldtrial("replay", run)
    assert "operator" in report["aids"] and replay.json["digest"] == report["digest"]
    assert (replay.status, replay.metric("route_deviation_mean")) == (0, pytest.approx(0.9, abs=0.35))


def test_points_are_moved_added_and_deleted_and_routes_go_out_and_come_in(page, tmp_path):
    text = page.locator("#text")
    page.mouse.click(*on_screen(page, [40, 0]))
    drag(page, [0, 0], [0, -25])
    expect(page.locator(".grip:not(.between)")).to_have_count(3)
    page.mouse.click(*on_screen(page, [-80, 0]), button="right")
    expect(page.locator(".grip:not(.between)")).to_have_count(2)
    assert written(page)["vehicles"]["ugv"]["route"] == near([[0, -25], [80, 0]])
    page.keyboard.press("Control+z")
    expect(page.locator(".grip:not(.between)")).to_have_count(3)

    with page.expect_download() as download:
        page.get_by_label("Export").select_option("gpx")
    download.value.save_as(tmp_path / "out.gpx")
    assert "LINESTRING (-88.505" in gdal("ogrinfo", tmp_path / "out.gpx", "routes")
    page.locator("#import-file").set_input_files(tmp_path / "out.gpx")
    page.get_by_label("Name").fill("again")
    page.get_by_role("button", name="OK").click()
    expect(page.locator("#selected-name")).to_have_text("again")
    assert written(page)["routes"]["again"] == written(page)["vehicles"]["ugv"]["route"]

    draw(page, "Draw zone", [[-50, 10], [-20, 10], [-30, 30]], "yard")
    draw(page, "Add place", [[50, 30]], "well")
    drag(page, [0, 40], [20, 35])
    expect(text).not_to_have_value(re.compile(r"\[0, 40\]"))
    assert written(page)["zones"]["yard"]["polygon"] == near([[-50, 10], [-20, 10], [-30, 30]])
    assert list(written(page)["places"].values()) == near([[20, 35], [50, 30]])
    assert re.findall("# .*", text.input_value()) == re.findall("# .*", MISSION)


def test_a_route_is_planned_over_a_risk_raster_and_given_to_a_vehicle(page, tmp_path):
    east, north = np.meshgrid(np.arange(-198, 200, 4), np.arange(198, -200, -4))
    # The last is the riskiest, but off the site.
    peaks = [(-20, 30, 2), (40, -30, 1), (0, 150, 9)]
    risk = sum(peak * np.exp(-((east - x) ** 2 + (north - y) ** 2) / 200) for x, y, peak in peaks)
    header = "ncols 100\nnrows 100\nxllcorner -200\nyllcorner -200\ncellsize 4"
    np.savetxt(tmp_path / "grid.asc", risk, header=header, comments="", fmt="%.2f")
    crs = "+proj=aeqd +lat_0=47.167 +lon_0=-88.504 +datum=WGS84"
    gdal("gdal_translate", "-a_srs", crs, tmp_path / "grid.asc", tmp_path / "fire.tif")

    page.get_by_role("button", name="Plan by risk").click()
    for point in [[-80, 10], [80, -10]]:
        page.mouse.click(*on_screen(page, point))
    page.get_by_label("Raster").select_option("fire.tif")
    page.get_by_label("Range").fill("100 m")
    page.keyboard.press("Enter")
    expect(page.locator("#risk-status")).to_contain_text("beyond the range of 100 m")
    page.get_by_label("Range").fill("0.25 km")
    page.get_by_label("Cell size").fill("16 m")
    page.get_by_label("Nodes").fill("15")
    page.get_by_role("button", name="Plan", exact=True).click()
    expect(page.locator("#toast")).to_contain_text("No route among them collects more")
    expect(page.locator("[data-layer=risk] rect")).to_have_count(15)
    page.locator("#choice").select_option("ugv")
    page.get_by_role("button", name="OK").click()
    expect(page.locator("#selected-name")).to_have_text("patrol_1")

    route = np.array(written(page)["routes"]["patrol_1"])
    length = np.linalg.norm(np.diff(route, axis=0), axis=1).sum()
    assert written(page)["vehicles"]["ugv"]["route"] == "patrol_1"
    assert route[[0, -1]].tolist() == near([[-80, 10], [80, -10]]) and 200 < length <= 250
    assert all(np.linalg.norm(route - peak[:2], axis=1).min() < 12 for peak in peaks[:2])
    expect(page.locator("#toast")).to_contain_text(f"{length:.1f} m long")


def test_a_fault_is_shown_at_its_line_and_the_layout_is_remembered(page):
    page.locator("#text").fill(MISSION.replace("speed: 20", "sped: 20"))
    expect(page.locator("#findings")).to_contain_text("Line 15unknown key `sped`; did you mean `speed`?")
    expect(page.locator("#remarks")).to_contain_text("unknown key")
    page.locator("#text").fill(MISSION)

    page.get_by_text("Layers").click()
    page.get_by_label("Plans").uncheck()
    page.get_by_role("tab", name="Past runs").click()
    page.locator("#side-handle").drag_to(page.locator("#map"))
    width = page.locator("aside").bounding_box()["width"]
    page.reload()
    expect(page.locator("#map .plan")).to_have_count(1)
    expect(page.locator("#map .plan")).to_be_hidden()
    expect(page.locator("#runs")).to_be_visible()
    assert page.locator("aside").bounding_box()["width"] == width > 700


def test_a_vehicle_is_held_sent_elsewhere_and_driven_by_keys(page):
    speed, log = page.locator(".dial").first, page.locator("#events")
    page.get_by_label("Pace").select_option("5")
    page.get_by_role("button", name="Start").click()
    page.get_by_role("button", name="Hold").click()
    expect(page.locator("#driver")).to_have_text("driven by the operator")
    expect(speed).to_contain_text(re.compile(r"(?<![1-9])0\.0 km/h"))
    page.get_by_label("Pace").select_option("Real time")
    page.get_by_role("button", name="Manual").click()
    for _ in range(4):
        page.keyboard.press("ArrowDown")
    expect(speed).to_contain_text(re.compile(r"R [1-4]\.\d km/h"))
    page.get_by_role("button", name="Route…").click()
    page.mouse.click(*on_screen(page, [0, 20]))
    page.keyboard.press("Enter")
    expect(log).to_contain_text("sent ugv along another route")
    page.get_by_role("button", name="Give back").click()
    expect(page.locator("#driver")).to_have_text("driven by the built-in driver")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#state")).to_contain_text("INVALID")
    expect(page.locator("#state .why-invalid")).to_contain_text("stopped")
    expect(log).to_contain_text("The run is invalid: ")


def test_actors_are_shown_with_their_ways_while_a_mission_is_planned(page):
    actors = """
actors:
  walker: {model: person, route: [[10, 30], [10, -30]], speed: 1}
  deer: {model: deer, at: [-40, 50], present: false}
"""
    page.locator("#text").fill(MISSION + actors)
    expect(page.locator("#map .actor")).to_have_text(["walker", "deer (later)"])
    end = page.locator("#map .actor-way").first.get_attribute("points").split()[-1]
    # The map's y points down.
    assert [float(part) for part in end.split(",")] == pytest.approx([10, 30])
    box = page.locator("#map .actor .body").first.bounding_box()
    middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert middle == pytest.approx(on_screen(page, [10, 30]), abs=3)
