"""A campaign's search, reports, comparison and shrinking, and what it says to bad input."""

import csv
import json
import math
import os
import shlex
import subprocess

import pytest
import yaml
from campaign_helpers import EXAMPLES, write_campaign
from junitparser import JUnitXml
from product import FIELDTRIAL, fieldtrial
from test_reports import NAME, browse

SPEEDS = {"speed": ["25 km/h", "30 km/h", "45 km/h"]}


@pytest.mark.long
def test_the_search_finds_the_stopping_distance_in_a_fraction_of_a_grids_runs(tmp_path):
    result = fieldtrial("campaign", EXAMPLES / "stopping_distance.yaml", "--out", tmp_path)
    assert (result.status, result.json["verdict"]) == (0, None), result.messages
    (boundary,) = result.json["missions"][0]["boundaries"]
    assert len(boundary["lines"]) == 5
    for line in boundary["lines"]:
        (crossing,) = line["crossings"]
        in_closed_form = 3.6 * math.sqrt(2 * float(line["parameters"]["friction"]) * 9.80665 * 30)
        assert 0 < crossing["fails_at"] - crossing["passes_at"] <= 0.4
        assert [crossing["passes_at"], crossing["fails_at"]] == pytest.approx([in_closed_form] * 2, rel=0.05)
    assert len(result.json["runs"]) < boundary["grid_runs"] / 5 == 5 * (50 / 0.4 + 1) / 5
    assert all(effect["matters"] for effect in result.json["missions"][0]["effects"])


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    """The folder and report of a campaign with awkward names, in which the fastest runs fail."""
    folder = tmp_path_factory.mktemp("failed")
    missions = [{"mission": "emergency_stop.yaml", "name": NAME, "set": {"name": NAME}}]
    parameters = {**SPEEDS, "criteria.0.name": [NAME]}
    file = write_campaign(folder, name=NAME, missions=missions, seeds=3, parameters=parameters)
    result = fieldtrial("campaign", file, "--out", folder / "out")
    assert result.status == 1, result.messages
    return folder / "out", result.json


def test_the_page_links_to_the_worst_runs_and_its_command_repeats_one(failed, tmp_path):
    out, report = failed
    page = browse(out / "report.html", tmp_path)
    assert page.all("tag", "h1")[0]["text"] == NAME and not page.all("tag", "img")
    assert [len(page.all("tag", "circle")), page.all("class", "verdict")[0]["text"]] == [6, "FAIL"]
    example, *links = [link["href"] for link in page.all("tag", "a")]
    assert example == links[0]
    assert links == [f"runs/{run}/report.html" for run in report["worst"]] and len(links) == 3
    assert sorted(out.glob("runs/*")) == sorted(
        (out / link).parent for link in links if (out / link).exists()
    )

    command = next(code["text"] for code in page.all("tag", "code") if code["text"].startswith("fieldtrial"))
    again = fieldtrial(*shlex.split(command)[1:], cwd=out.parent)
    worst = next(run for run in report["runs"] if run["id"] == report["worst"][0])
    assert (again.json["mission"], again.json["digest"]) == (NAME, worst["digest"])


def test_the_spreadsheet_has_a_row_for_each_run_and_no_formula(failed):
    with (failed[0] / "report.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["speed"], row["verdict"]) for row in rows] == [
        ("25 km/h", "pass"),
        ("30 km/h", "pass"),
        ("45 km/h", "fail"),
    ] * 3
    assert not any(cell.startswith("=") for row in rows for cell in [*row, *row.values()])


def junit(folder):
    (suite,) = JUnitXml.fromfile(str(folder / "report.junit.xml"))
    stated = (suite.tests, suite.failures, suite.errors, suite.skipped)
    suite.update_statistics()
    assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped)
    return stated


def test_junit_fails_just_when_the_pass_rate_is_not_met(failed):
    out, report = failed
    # The seeds change nothing, so this is Wilson's interval for 2 of 3.
    assert report["sample"]["interval"] == pytest.approx([0.207660, 0.938508], abs=1e-6)
    assert junit(out) == (10, 4, 0, 0)
    eased = fieldtrial("campaign", out.parent / "campaign.yaml", "--out", out, "--set", "pass_rate=60%")
    assert eased.status == 0 and "No run is due" in eased.messages
    assert junit(out) == (10, 0, 0, 3)
    assert fieldtrial("campaign", out.parent / "campaign.yaml", "--out", out).json == report


def test_a_comparison_tells_a_regression_from_noise(tmp_path):
    def campaign(name, seeds, friction):
        drawn = {"parameters.speed": {"between": ["28 km/h", "44 km/h"]}, "parameters.friction": friction}
        file = write_campaign(tmp_path, seeds=list(seeds), set=drawn, pass_rate=0)
        assert fieldtrial("campaign", file, "--out", tmp_path / name, "--shard", "1/1").status == 0
        return tmp_path / name / "shard-1-of-1"

    baseline = campaign("baseline", range(12), 0.2)
    other_seeds = fieldtrial("campaign", "compare", baseline, campaign("other", range(12, 24), 0.2))
    assert (other_seeds.status, other_seeds.json["is_paired"]) == (0, False)
    assert other_seeds.json["changes"][0]["finding"] in ("noise", "same")

    worse = fieldtrial("campaign", "compare", baseline / "report.json", campaign("worse", range(12), 0.1))
    (change,) = worse.json["changes"]
    assert (worse.status, change["finding"], change["better"]) == (1, "regression", 0)
    assert change["p_value"] == pytest.approx(0.5 ** change["worse"])
    assert fieldtrial("campaign", "compare", tmp_path / "worse/shard-1-of-1", baseline).status == 0


def test_a_comparison_shows_a_metric_that_worsens_and_one_paired_run_that_now_fails(tmp_path):
    for name, friction in [("dry", 0.3), ("wet", 0.25), ("icy", 0.1)]:
        file = write_campaign(tmp_path, seeds=2, set={"parameters.friction": friction})
        fieldtrial("campaign", file, "--out", tmp_path / name)

    def compare(after, *more):
        return fieldtrial("campaign", "compare", tmp_path / "dry", tmp_path / after, *more)

    wet = compare("wet")
    (stop,) = [metric for metric in wet.json["metrics"] if "mission_time" in metric["metric"]]
    assert (wet.status, stop["trend"], stop["worse"]) == (0, "worse", 1)
    assert stop["after"] - stop["before"] == pytest.approx(30 / 3.6 / 9.81 * (1 / 0.25 - 1 / 0.3), rel=0.05)
    assert [compare("wet", "--tolerance", "1%").status, compare("icy").status] == [1, 1]


@pytest.mark.parametrize(("keep", "status"), [("all", 0), ("failures", 3)])
def test_a_baseline_of_older_rules_is_scored_again_or_not_compared(tmp_path, keep, status):
    file, old, new = (
        write_campaign(tmp_path, parameters=SPEEDS, keep=keep),
        tmp_path / "old",
        tmp_path / "new",
    )
    for out in (old, new):
        assert fieldtrial("campaign", file, "--out", out).status == 1
    entries = [json.loads(line) for line in (old / "results.jsonl").read_text().splitlines()]
    for entry in entries:
        del entry["outcome"]["scoring_version"]
        entry["outcome"].update(verdict="pass", failed=[], reasons=[], causes=[])
    (old / "results.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    result = fieldtrial("campaign", "compare", old, new)
    assert (result.status, result.json["newly_failing"]) == (status, [])
    assert any("another version of the rules" in doubt for doubt in result.json["doubts"]) == (status == 3)


def test_a_failure_shrinks_to_what_it_needs_and_runs_from_another_folder(mission, tmp_path):
    cluttered = yaml.safe_load(mission.read_text())
    cluttered["vehicles"]["ugv"].update(sensors=[], route=[[0, 0], [20, 0], [30, 0], [50, 0]])
    cluttered["site"]["origin"] = fieldtrial("route", "info", "route.kml").json["first_point"]
    cluttered["site"]["layers"] = [{"surface": {"is": "asphalt"}}, {"rocks": {"from": {"points": [[5, 9]]}}}]
    cluttered["actors"] = {
        "deer": {"model": "deer", "at": [10, 8]},
        "wreck": {"model": "pickup", "at": [40, 0]},
    }
    cluttered["events"] = [{"name": "bolts", "when": {"time": 1}, "do": [{"remove": "deer"}]}]
    cluttered["time_limit"] = 25
    mission.write_text(json.dumps(cluttered))
    file = write_campaign(tmp_path, missions=[mission.name], parameters={"actors.wreck.at.1": [0, 6]})
    assert fieldtrial("campaign", file, "--out", "out").status == 1

    (tmp_path / "bugs").mkdir()
    result = fieldtrial("campaign", "shrink", "out", "--out", "bugs/small.yaml")
    assert result.status == 0 and result.json["is_minimal"], result.messages
    assert os.listdir("bugs") == ["small.yaml"]
    small = yaml.safe_load((tmp_path / "bugs/small.yaml").read_text())
    assert list(small["actors"]) == ["wreck"] and "events" not in small and "layers" not in small["site"]
    assert len(small["vehicles"]["ugv"]["route"]) == 2
    assert fieldtrial("run", "bugs/small.yaml").metric("collisions") >= 1
    assert fieldtrial("run", "bugs/small.yaml", "--set", *result.json["passes_with"]).status == 0
    assert fieldtrial("campaign", "shrink", "out", "--out", "bugs/small.yaml").status == 2


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("parameters: {sped: [1, 2]}", "did you mean `speed`?"),
        ("parameters: {vehicles.ugv.sped: [1, 2]}", "did you mean `speed`?"),
        ("parameters: {vehicles.ugv.speed: {between: [9 km/h, 900 km/h]}}", "`900 km/h` is out of range"),
        ("parameters: {speed: {between: [1 m/s, 20 km/h]}}", "in one unit"),
        ("parameters: {speed: {between: ['1,5 m/s', '2,5 m/s']}}", "decimal point"),
        ("parameters: {speed: {between: [1 km/h, 20 km/h], search: 1}}", "0.19 km/h, say"),
        ("parameters: {speed: {between: [1, 20], step: 3}}", "did you mean `steps`?"),
        ("parameters: {speed: [3, 3]}", "listed twice"),
        ("parameters: {speed: [3, 4], parameters.speed: [5, 6]}", "would overwrite `speed`"),
        ("sampling: {random: 5}", "nothing to draw"),
        ("seeds: 1..5", "give a count"),
        ("pass_rate: 90", "out of range"),
        ("set: {seed: 3}", "the campaign varies it"),
        ("stack: 'true'", "set: {vehicles.ugv.driver: ros}"),
        ("flags: [--rate, fast]", "fast"),
        ("flags: [--seed, 2]", "a key in place of --seed"),
    ],
)
def test_a_mistake_is_named_at_its_line_before_any_run(tmp_path, lines, said):
    file = write_campaign(tmp_path)
    file.write_text(f"version: 1\nmissions: [emergency_stop.yaml]\n{lines}\n")
    result = fieldtrial("campaign", file, "--out", tmp_path / "out")
    assert result.status == 2 and said in result.messages, result.messages
    assert [(error["file"], error["line"]) for error in result.json["errors"]] == [(str(file), 3)]
    assert not (tmp_path / "out").exists()


def test_flags_that_reach_outside_a_runs_folder_need_trust(tmp_path):
    def status(flags, *more):
        return fieldtrial("campaign", write_campaign(tmp_path, flags=flags), "--check", *more).status

    assert status(["--rate", "max", "--wait-for-stack=9", "--record-sensors"]) == 0
    for flags in (["--live-kml", "kml"], ["--rate=1", "--dis=3000"], ["--rosbridge"], ["--view"]):
        assert (status(flags), status(flags, "--trust")) == (2, 0)


@pytest.mark.parametrize(
    "damage",
    [
        {"seeds": []},
        {"wall_timeout": -99},
        {"sampling": {"random": 2**32 - 1}},
        {"parameters": [{"name": "speed", "one_of": []}]},
        {"parameters": [{"name": "speed", "between": {"least": 2, "most": 1, "unit": "", "steps": 3}}]},
    ],
)
def test_a_damaged_design_in_a_folder_is_refused(failed, tmp_path, damage):
    header = json.loads((failed[0] / "campaign.json").read_text())
    (tmp_path / "campaign.json").write_text(json.dumps(header | {"design": header["design"] | damage}))
    result = fieldtrial("campaign", "report", tmp_path)
    assert result.status == 2 and "no campaign has such a `design`" in result.messages


def test_the_examples_have_no_faults():
    for file in EXAMPLES.glob("*.yaml"):
        if "missions" in yaml.safe_load(file.read_text()):
            subprocess.run([FIELDTRIAL, "campaign", file, "--check"], check=True)


def test_runs_that_share_a_process_leave_what_each_would_leave_alone(tmp_path):
    (tmp_path / "hill.asc").write_text(
        "ncols 60\nnrows 60\nxllcenter -30\nyllcenter -30\ncellsize 1\n"
        + "\n".join(" ".join(f"{math.sin(x / 9) + y / 50:.3f}" for x in range(60)) for y in range(60))
    )
    (tmp_path / "cones.csv").write_text("x,y\n0,5\n4,-5\n900,0\n")
    layers = [{"objects": {"model": "cone", "from": "cones.csv"}}, {"soil": {"is": "sandy_loam"}}]
    vehicle = {
        "model": "husky",
        "driver": "waypoint",
        "route": [[-3, 0], [3, 0]],
        "speed": 1,
        "sensors": ["scan"],
    }
    site = {"elevation": "hill.asc", "origin": {"lat": 47, "lon": -88}, "layers": layers}
    mission = {"version": 1, "site": site, "vehicles": {"ugv": vehicle}, "time_limit": 30}
    (tmp_path / "hill.yaml").write_text(json.dumps(mission))
    parameters = {"vehicles.ugv.speed": [0.6, 0.9], "site.layers.0.objects.model": ["cone", "barrel"]}
    file = write_campaign(tmp_path, missions=["hill.yaml"], parameters=parameters, keep="all")
    assert fieldtrial("campaign", file, "--out", tmp_path / "out", "--workers", 1).status == 0
    runs = list((tmp_path / "out/runs").iterdir())
    assert len(runs) == 4
    for run in runs:
        inputs, alone = json.loads((run / "inputs.json").read_text()), tmp_path / "alone" / run.name
        settings = [f"--set={it}" for it in inputs["settings"]]
        report = fieldtrial(
            "run", inputs["mission"], *settings, "--out", alone, "--no-html", cwd=tmp_path
        ).json
        assert report["warnings"] and report["inputs"]
        for name in ("report.json", "run.json", "inputs.json", "world.bin", "record.mcap"):
            assert (run / name).read_bytes() == (alone / name).read_bytes(), name
        assert (run / "run.log").read_text().count("PASS after") == 1
