"""What an earlier version stored still opens. A new format gets a new folder of samples."""

import json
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


def test_a_run_scores_as_it_did_and_by_other_criteria():
    stored, again = json.loads(Path("run/report.json").read_text()), fieldtrial("score", "run").json
    assert {key: again[key] for key in stored} == stored
    assert "Quick" in fieldtrial("score", "run", "--criteria", "criteria.yaml").json["reasons"][0]


def test_a_runs_world_and_report_open_without_its_inputs():
    for path in Path().glob("*.yaml"):
        path.unlink()
    result = fieldtrial("score", "run", "--out", "again")
    assert result.status == 0 and "data:image/" in Path("again/report.html").read_text()
    assert fieldtrial("compare", "run/report.json", "again/report.json").status == 0


def test_a_campaign_runs_to_the_results_that_were_stored():
    assert fieldtrial("campaign", "campaign.yaml", "--out", "again").status == 1
    assert fieldtrial("campaign", "compare", "campaign", "again").status == 0
