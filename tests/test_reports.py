"""Every form of the report, read by a parser or a browser that is not ours."""

import base64
import csv
import json
import re
import shutil
import subprocess
from functools import partial
from html.parser import HTMLParser

import cmarkgfm
import numpy as np
import pytest
from junitparser import Error, Failure, JUnitXml
from product import FIELDTRIAL, TIMEOUT, fieldtrial, gdal

NAME = (
    "=cmd|'/c calc'!A1 </script></title><img src=x onerror=alert(1)> <!-- ]]> \"&amp;\" "
    "**[a](http://a.example)** www.a.example ~~_b_~~ \\| $c$ 名前 #"
)
ROUTE = [{"x": -30, "y": 0}, {"x": 30, "y": 0}]
ZONE = {"no_go": {"from": {"rectangle": [[-20, 10], [-10, 20]]}, "name": NAME}}


def run(folder, *options, name=NAME, layers=()):
    mission = {
        "version": 1,
        "name": name,
        "site": {
            "origin": {"lat": 47.0, "lon": -88.0},
            "generate": {"size": [120, 80], "relief": 1},
            "layers": [ZONE, *layers],
        },
        "events": [{"name": name, "when": {"time": 2}, "do": [{"environment": {"rain": "1 mm/h"}}]}],
        "vehicles": {"ugv": {"model": "fed_alpha", "driver": "waypoint", "route": ROUTE, "speed": 5}},
        "time_limit": 20,
    }
    (folder / "mission.yaml").write_text(json.dumps(mission, ensure_ascii=False))
    return fieldtrial("run", folder / "mission.yaml", "--out", folder / "run", *options)


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    """The folder and report of a run into a container, in which everything has the same awkward name."""
    folder = tmp_path_factory.mktemp("failed")
    container = {"objects": {"from": {"points": [[0, 0]]}, "model": "container", "name": NAME}}
    result = run(folder, layers=[container])
    assert result.status == 1 and result.metric("collisions") >= 1, result.messages
    return folder / "run", result.json


@pytest.fixture(scope="module")
def passed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("passed")
    result = run(folder)
    assert result.status == 0, result.messages
    return folder / "run", result.json


def criteria_file(folder, *criteria):
    (folder / "criteria.yaml").write_text(
        json.dumps({"version": 1, "criteria": criteria}, ensure_ascii=False)
    )
    return folder / "criteria.yaml"


class Page(HTMLParser):
    """The elements of some HTML, each as its tag, its attributes and the text up to the next tag."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "text": "", **dict(attributes)})

    def handle_data(self, data):
        if self.elements:
            self.elements[-1]["text"] += data
        self.text += data

    def all(self, key, value):
        return [element for element in self.elements if element.get(key) == value]


def browse(page, profile, fragment=""):
    """The page as Chromium has it once its scripts have run."""
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options = [
        "--headless",
        "--no-sandbox",
        f"--user-data-dir={profile}",
        "--enable-logging=stderr",
        *offline,
    ]
    command = ["chromium", *options, "--window-size=1280,900", "--dump-dom", page.as_uri() + fragment]
    browser = subprocess.run(command, capture_output=True, text=True, check=True, timeout=TIMEOUT)
    # Errors in scripts, and requests that the page's policy refuses, go to the console.
    assert [
        line for line in browser.stderr.splitlines() if ":CONSOLE" in line and "chrome://" not in line
    ] == []
    return Page(browser.stdout)


def cases(folder):
    (suite,) = JUnitXml.fromfile(str(folder / "report.junit.xml"))
    stated = (suite.tests, suite.failures, suite.errors, suite.skipped)
    suite.update_statistics()
    assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped)
    return suite, {case.name: case.result for case in suite}


def test_a_failed_or_unevaluated_criterion_is_a_junit_failure(failed, passed):
    suite, results = cases(failed[0])
    failures = {name: result[0] for name, result in results.items() if result}
    assert {name: failure.type for name, failure in failures.items()} == {
        "ugv: route_completed": "failed",
        "ugv: route_time": "not_evaluated",
        "ugv: collisions": "failed",
    }
    assert all(isinstance(failure, Failure) for failure in failures.values())
    assert suite.name == NAME and NAME in failures["ugv: collisions"].message
    assert not any(cases(passed[0])[1].values())


def test_an_invalid_run_is_a_junit_error_and_still_has_its_page(tmp_path):
    assert run(tmp_path, "--wall-timeout", 0).status == 3
    (error,) = cases(tmp_path / "run")[1]["the run is valid"]
    assert isinstance(error, Error) and "--wall-timeout" in error.message
    page = browse(tmp_path / "run/report.html", tmp_path / "profile")
    assert page.all("class", "verdict")[0]["text"] == "INVALID"


def test_csv_has_the_reports_numbers_and_no_formula(failed):
    folder, report = failed
    with (folder / "report.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [json.loads(row["value"] or "null") for row in rows] == [m["value"] for m in report["metrics"]]
    assert {row["mission"] for row in rows} == {"'" + NAME}


@pytest.mark.parametrize("name", ["+1", "-1", "@SUM(1)", " \t=1", "a;=1", "a\n=1"])
def test_no_cell_is_a_formula_whatever_the_separator(tmp_path, name):
    run(tmp_path, "--set", "time_limit=0.1", "--no-html", name=name)
    lines = (tmp_path / "run/report.csv").read_text().splitlines()
    for separator in ",;":
        cells = [cell for row in csv.reader(lines, delimiter=separator) for cell in row]
        assert [
            cell for cell in cells if re.match(r"\s*[-+=@]", cell) and not re.fullmatch(r"-[\d.]+", cell)
        ] == []


def test_markdown_keeps_names_as_text_in_githubs_parser(failed, tmp_path):
    criteria = criteria_file(tmp_path, {"name": NAME, "metric": "tilt_max", "at_most": 0})
    report = fieldtrial("score", failed[0], "--criteria", criteria, "--out", tmp_path).json
    page = Page(cmarkgfm.github_flavored_markdown_to_html((tmp_path / "report.md").read_text()))
    plain = {"h1", "h2", "p", "strong", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
    assert {element["tag"] for element in page.elements} <= plain
    assert page.all("tag", "h1")[0]["text"].strip() == f"FAIL: {NAME}"
    assert NAME in [cell["text"].strip() for cell in page.all("tag", "td")]
    assert [item["text"].strip() for item in page.all("tag", "li")][:4] == report["reasons"]


@pytest.mark.parametrize("file", ["report.geojson", "report.kml"])
def test_gdal_finds_the_track_and_the_incident_where_they_were(failed, file):
    folder, report = failed
    local = "+proj=aeqd +lat_0=47 +lon_0=-88 +datum=WGS84"
    layers = ["report"] if file.endswith("geojson") else ["Tracks", "Routes", "Zones", "Incidents"]
    features = [
        feature
        for layer in layers
        for feature in json.loads(
            gdal(
                "ogr2ogr", "-f", "GeoJSON", "-dim", "XY", "-t_srs", local, "/vsistdout/", folder / file, layer
            )
        )["features"]
    ]
    shapes = {
        feature["properties"].get("name") or feature["properties"]["Name"]: feature["geometry"]["coordinates"]
        for feature in reversed(features)
    }
    assert np.allclose(shapes["route of ugv"], [[-30, 0], [30, 0]], atol=0.01)
    assert np.allclose(shapes["ugv"][0], [-30, 0], atol=0.1) and -8 < shapes["ugv"][-1][0] < 0
    assert np.allclose(np.min(shapes[NAME][0], axis=0), [-20, 10], atol=0.01)
    collision = next(metric["failure"] for metric in report["metrics"] if metric["name"] == "collisions")
    hit = next(point for name, point in shapes.items() if name.startswith(f"ugv hit `{NAME}`"))
    assert np.allclose(hit, collision["position"], atol=0.01)


def test_control_characters_reach_neither_xml_nor_the_terminal(tmp_path):
    run(tmp_path, "--set", "time_limit=0.1", "--no-html", name="a\x1b[2J\x00b")
    assert cases(tmp_path / "run")[0].name == "a\ufffd[2J\ufffdb"
    printed = subprocess.run([FIELDTRIAL, "score", tmp_path / "run"], capture_output=True, text=True).stdout
    assert printed.startswith("a\ufffd[2J\ufffdb (seed 1") and "FAIL after 0.1 s" in printed


def test_the_page_shows_a_failure_and_asks_for_nothing_from_outside(failed, tmp_path):
    folder, report = failed
    page = browse(folder / "report.html", tmp_path, "#t=4")
    assert page.all("tag", "h1")[0]["text"] == NAME and page.all("class", "verdict")[0]["text"] == "FAIL"
    assert all(reason.replace("`", "") in page.text for reason in report["reasons"])
    addresses = [element[key] for element in page.elements for key in ("src", "href") if key in element]
    assert all(address.startswith("data:") for address in addresses)
    assert len([script for script in page.all("tag", "script") if "type" not in script]) == 1

    incidents = page.all("class", "pin incident")
    frames = [image for image in page.all("tag", "img") if not image["alt"].startswith(("Event", "End"))]
    assert len(frames) == len(incidents) >= 2
    (tmp_path / "frame.jpg").write_bytes(base64.b64decode(frames[0]["src"].split(",")[1]))
    picture = json.loads(gdal("gdalinfo", "-json", "-stats", tmp_path / "frame.jpg"))
    assert picture["size"] == [640, 360] and picture["bands"][0]["stdDev"] > 10

    # At 5 m/s from x = -30, less what it takes to get going.
    assert page.all("id", "clock")[0]["text"].startswith("0:04.0 / 0:20.0")
    east = float(page.all("class", "driven")[0]["points"].split()[-1].split(",")[0])
    assert -22 < east < -10 and len(page.all("class", "cursor")) == 6 + 2 * len(page.all("class", "lead-up"))


def test_a_past_run_is_judged_on_new_criteria_and_keeps_its_own_reports(passed, tmp_path):
    folder, report = passed
    criteria = criteria_file(tmp_path, {"name": "brisk", "metric": "route_time", "at_most": "5 s"})
    strict = fieldtrial("score", folder, "--criteria", criteria, "--out", tmp_path / "strict")
    assert (strict.status, strict.json["digest"]) == (1, report["digest"])
    assert strict.json["reasons"][0].startswith("brisk: ugv") and cases(tmp_path / "strict")[1]["ugv: brisk"]
    refused = fieldtrial("score", folder, "--criteria", criteria, "--out", folder)
    assert refused.status == 2 and json.loads((folder / "report.json").read_text()) == report


def test_the_reports_are_the_same_when_made_again_from_the_folder(failed, tmp_path):
    fieldtrial("score", failed[0], "--out", tmp_path)
    files = sorted(file.name for file in tmp_path.iterdir())
    assert len(files) == 7
    assert [name for name in files if (tmp_path / name).read_bytes() != (failed[0] / name).read_bytes()] == []


def test_compare_fails_on_a_regression_and_not_on_an_improvement(failed, passed):
    worse = fieldtrial("compare", passed[0], failed[0])
    assert worse.status == 1 and "the score fell from 100" in worse.json["regressions"][-1]
    regressions = {change["after"]["name"] for change in worse.json["changes"] if change["is_regression"]}
    assert regressions == {"route_completed", "route_time", "collisions"}
    better = fieldtrial("compare", failed[0] / "report.json", passed[0])
    trends = {change["after"]["name"]: change["trend"] for change in better.json["changes"]}
    assert better.status == 0 and {trends[name] for name in regressions} == {"better"}
    same = fieldtrial("compare", failed[0], failed[0])
    assert (same.status, same.json["changes"]) == (0, [])


def test_compare_counts_a_slower_pass_only_beyond_the_tolerance(passed, tmp_path):
    assert run(tmp_path, "--set", "vehicles.ugv.speed=4", "--no-html").status == 0
    compare = partial(fieldtrial, "compare", passed[0], tmp_path / "run")
    assert (compare().status, compare("--tolerance", "500%").status) == (0, 0)
    strict = compare("--tolerance", "10%")
    assert strict.status == 1 and any(
        line.startswith("route_time (ugv) went") for line in strict.json["regressions"]
    )


def test_compare_lets_no_dropped_or_eased_criterion_or_invalid_run_through(passed, tmp_path):
    criteria = criteria_file(tmp_path, {"name": "level", "metric": "tilt_max", "at_most": "30 deg"})
    fieldtrial("score", passed[0], "--criteria", criteria, "--out", tmp_path / "more")
    dropped = fieldtrial("compare", tmp_path / "more", passed[0])
    assert (dropped.status, dropped.json["regressions"]) == (1, ["level (ugv) is no longer judged"])
    criteria = criteria_file(tmp_path, {"name": "level", "metric": "tilt_max", "at_most": "40 deg"})
    fieldtrial("score", passed[0], "--criteria", criteria, "--out", tmp_path / "eased")
    eased = fieldtrial("compare", tmp_path / "more", tmp_path / "eased")
    assert eased.json["regressions"] == ["level (ugv) is held to ≤ 40.00 deg, and was to ≤ 30.00 deg"]
    assert fieldtrial("compare", tmp_path / "eased", tmp_path / "more").status == 0
    critical = {"name": "level", "metric": "tilt_max", "at_most": "30 deg", "critical": True}
    fieldtrial(
        "score", passed[0], "--criteria", criteria_file(tmp_path, critical), "--out", tmp_path / "hard"
    )
    softened = fieldtrial("compare", tmp_path / "hard", tmp_path / "more")
    assert softened.json["regressions"] == ["level (ugv) is no longer critical"]
    run(tmp_path, "--wall-timeout", 0, "--no-html")
    assert fieldtrial("compare", passed[0], tmp_path / "run").status == 3


def test_a_criterion_that_is_rewritten_is_a_regression(passed, tmp_path):
    for name, limit in [("strict", "0.1"), ("loose", "50"), ("looser", "60"), ("respelt", " 60.0")]:
        criterion = {"name": "slow", "metric": "holds", "formula": f"always(speed < {limit} m/s)"}
        fieldtrial(
            "score", passed[0], "--criteria", criteria_file(tmp_path, criterion), "--out", tmp_path / name
        )
    for name in ("strict", "loose"):
        rewritten = fieldtrial("compare", tmp_path / name, tmp_path / "looser")
        assert rewritten.status == 1 and "slow (ugv) has been changed" in rewritten.json["regressions"][0]
        assert [it["trend"] for it in rewritten.json["changes"]] == ["changed"]
    assert fieldtrial("compare", tmp_path / "respelt", tmp_path / "looser").status == 0


def test_a_zone_that_is_moved_out_of_the_way_is_a_regression(tmp_path):
    for name, south in [("on_route", -5), ("beside", 20)]:
        (tmp_path / name).mkdir()
        zone = {"no_go": {"from": {"rectangle": [[0, south], [10, south + 10]]}, "name": "yard"}}
        assert run(tmp_path / name, "--no-html", layers=[zone]).status == (name == "on_route")
    moved = fieldtrial("compare", tmp_path / "on_route/run", tmp_path / "beside/run")
    assert moved.status == 1 and "no_go_entries (ugv) has been changed" in moved.json["regressions"][0]


def compare_runs(folder, first, second, *common):
    for name, settings in [("first", first), ("second", second)]:
        (folder / name).mkdir()
        run(folder / name, "--no-html", *[f"--set={it}" for it in [*common, *settings]], name="drive")
    return fieldtrial("compare", folder / "first/run", folder / "second/run")


@pytest.mark.parametrize("key, value", [("reach", "20"), ("route.1.x", "10")])
def test_a_route_that_is_made_easier_is_a_regression(tmp_path, key, value):
    eased = compare_runs(tmp_path, [], [f"vehicles.ugv.{key}={value}"], "time_limit=12")
    assert (eased.json["before"]["verdict"], eased.json["after"]["verdict"]) == ("fail", "pass")
    assert eased.status == 1 and "route_completed (ugv) has been changed" in eased.json["regressions"][0]
    assert f"the missions differ in `vehicles.ugv.{key.split('.')[0]}`" in eased.json["notes"]


def test_a_failed_response_that_is_no_longer_asked_for_is_a_regression(tmp_path):
    common = [
        "events=[{name: halt, when: {time: 2}, do: [signal: halt]}]",
        "criteria=[{name: stops, metric: response, to: halt, expect: stopped, at_most: 3}]",
    ]
    avoided = compare_runs(tmp_path, [], ["events.0.chance=0.001%"], *common)
    assert avoided.json["regressions"] == ["stops (ugv) failed, and is no longer put to the test"]


def test_a_zone_that_another_seed_draws_elsewhere_is_no_regression(tmp_path):
    common = [
        "parameters={south: {between: [20 m, 25 m]}}",
        "zones={pond: {rectangle: [[0, $south], [9, 30]]}}",
        "criteria=[{name: dry, metric: no_go_entries, zone: pond, at_most: 0}]",
    ]
    drawn = compare_runs(tmp_path, ["seed=1"], ["seed=2"], *common)
    assert drawn.status == 0 and "dry (ugv) now measures something else" in drawn.json["notes"]


def test_compare_scores_a_run_of_older_rules_again_or_says_that_it_cannot(failed, tmp_path):
    old = shutil.copytree(failed[0], tmp_path / "old")
    report = json.loads((old / "report.json").read_text())
    del report["scoring_version"]
    (old / "report.json").write_text(json.dumps(report | {"verdict": "pass", "score": 100}))
    for baseline in (old, old / "report.json"):
        result = fieldtrial("compare", baseline, failed[0])
        assert (result.status, result.json["before"]["verdict"]) == (0, "fail")
        assert "scored again" in result.json["notes"][-1]
    (old / "record.mcap").unlink()
    result = fieldtrial("compare", old, failed[0])
    assert (result.status, result.json["regressions"]) == (3, [])
    assert "record is not beside it" in result.json["notes"][-1]


@pytest.mark.parametrize(
    ("content", "message"), [('{"version": 2}', "upgrade"), ("[1", "not a whole report")]
)
def test_compare_refuses_what_is_no_report(passed, tmp_path, content, message):
    (tmp_path / "report.json").write_text(content)
    result = fieldtrial("compare", tmp_path, passed[0])
    assert result.status == 2 and message in result.messages
