"""What an earlier version stored still opens. A new format gets a new folder of samples."""

import json
import re
import shutil
from pathlib import Path

import pytest
from product import ROOT, fieldtrial


@pytest.fixture(autouse=True, params=sorted((ROOT / "tests/samples").iterdir()), ids=lambda path: path.name)
def samples(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "samples"))


def test_a_mission_with_its_vehicle_files_and_saved_ruts_runs():
    layers = "site.layers=[soil: {is: sandy_loam}, ruts: {file: run/ruts.tif}]"
    fresh, rutted = (
        fieldtrial("run", "mission.yaml", "--no-html", *more) for more in [(), ("--set", layers)]
    )
    assert (fresh.status, rutted.status) == (0, 0) and fresh.json["digest"] != rutted.json["digest"]


def stored_report(folder):
    return json.loads(Path(folder, "report.json").read_text())


def values(report):
    return {(metric["vehicle"], metric["name"]): metric["value"] for metric in report["metrics"]}


@pytest.mark.parametrize("folder", ["run", "ground", "craft", "saved"])
def test_a_run_keeps_its_verdict_and_its_figures(folder):
    stored, again = stored_report(folder), fieldtrial("score", folder).json
    for key in ["verdict", "score", "ending", "digest", "sim_time_s", "phases", "aids"]:
        assert again[key] == stored[key], key
    # Standing still now counts in the mean deviation from the speed.
    kept = {key: value for key, value in values(stored).items() if key[1] != "speed_deviation_mean"}
    assert {key: values(again)[key] for key in kept} == pytest.approx(kept, abs=0.02)


def test_a_run_is_scored_by_other_criteria():
    assert "Quick" in fieldtrial("score", "run", "--criteria", "criteria.yaml").json["reasons"][0]


def test_a_run_whose_mission_would_now_be_refused_still_opens_and_does_not_pass():
    assert fieldtrial("check", "refused/mission.resolved.yaml").status == 2
    result = fieldtrial("score", "refused", "--out", "again")
    assert result.status == 1 and "nothing to judge" in result.json["reasons"][0]
    assert "data:image/" in Path("again/report.html").read_text()


@pytest.mark.parametrize("folder", ["ground", "craft", "saved", "bundled"])
def test_the_viewer_shows_a_run(folder):
    result = fieldtrial("view", folder, "--screenshot", "end.png", "--size", "160x90")
    assert result.status == 0 and Path("end.png").stat().st_size > 2000, result.messages


@pytest.mark.parametrize("arguments", [["saved"], ["ground", "--at", 4], ["craft", "--at", 3], ["bundled"]])
def test_a_run_goes_on_approximately_and_the_new_run_replays(arguments):
    result = fieldtrial("resume", *arguments, "--out", "again", "--no-html")
    assert result.status == 0 and "approximate" in result.json["warnings"][-1], result.messages
    assert all(event["status"] == "fired" for event in result.json["events"])
    assert fieldtrial("replay", "again").status == 0


def test_a_replay_says_which_version_made_the_run_and_where_it_parts():
    result = fieldtrial("replay", "ground")
    assert result.status == 3 and re.search(
        r"they part at .* made by fieldtrial 0\.1\.0", result.json["reasons"][0]
    )


def test_a_runs_world_and_report_open_without_its_inputs():
    for path in Path().glob("*.yaml"):
        path.unlink()
    result = fieldtrial("score", "run", "--out", "again")
    assert result.status == 0 and "data:image/" in Path("again/report.html").read_text()
    assert fieldtrial("compare", "run/report.json", "again/report.json").status == 0


def test_a_campaign_opens_and_its_stack_is_not_blamed_for_new_rules():
    stored = stored_report("campaign")
    again = fieldtrial("campaign", "report", "campaign").json
    assert [run["verdict"] for run in again["runs"]] == [run["verdict"] for run in stored["runs"]]
    assert fieldtrial("campaign", "campaign.yaml", "--out", "again").status == 1
    compared = fieldtrial("campaign", "compare", "campaign", "again")
    assert compared.status == 3 and "scor" in compared.json["doubts"][0]


def test_a_run_that_is_worse_than_an_older_versions_is_not_blamed_or_passed():
    for limit, status in [(30, 0), (3, 3)]:
        settings = ["--set", f"time_limit={limit}", "--out", "new", "--overwrite", "--no-html"]
        fieldtrial("run", "craft/mission.resolved.yaml", *settings)
        result = fieldtrial("compare", "craft", "new")
        assert (result.status, result.json["regressions"]) == (status, [])
