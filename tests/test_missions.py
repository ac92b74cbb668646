"""The bundled missions, the schema, and the convoy from end to end."""

import json
import os
import subprocess

import jsonschema
import pytest
import yaml
from product import FIELDTRIAL, ROOT, fieldtrial

PROFILES = sorted((ROOT / "missions/profiles").glob("*.yaml"))
SHORT_MISSIONS = [
    path.stem for path in PROFILES if not path.stem.startswith(("first_drive", "krc_", "demo_", "nav2_"))
]
TABLE_1 = {
    "task": [
        "Exit FOB",
        "Diamond formation",
        "Side-by-side formation",
        "Negotiate soft soil pit",
        "Return to base",
    ],
    "deviation": ["Leader", "Formation"],
    "timing": ["Departure", "Force protection", "Recon", "Withdrawal"],
    "identification": ["Obstacle", "Disabled vehicle"],
    "response": ["Avoid obstacles", "Recon disabled vehicle", "UAV threat diversion"],
}


@pytest.mark.parametrize("name", SHORT_MISSIONS)
def test_each_short_mission_passes(name, tmp_path):
    result = fieldtrial("run", name, "--out", tmp_path, "--no-html", "--seed", 2)
    assert (result.status, result.json["score"], result.json["reasons"]) == (0, 100, [])


def test_a_scripted_run_replays_to_the_same_digest(tmp_path):
    run = fieldtrial("run", "pedestrian_crossing", "--out", tmp_path, "--no-html", "--threads", 1)
    again = fieldtrial("replay", tmp_path, "--threads", 3)
    assert (again.status, again.json["digest"]) == (0, run.json["digest"])


@pytest.mark.long
def test_the_convoy_fills_every_row_of_the_table_from_measurement(tmp_path):
    thinned = "sensors.0={lidar: {columns: 450, rate: 5 Hz}}"
    settings = [part for name in ("agv1", "agv2") for part in ("--set", f"vehicles.{name}.{thinned}")]
    result = fieldtrial("run", "krc_convoy", "--out", tmp_path, "--no-html", *settings)
    assert (result.status, result.json["score"]) == (0, 100), result.json["reasons"]
    assert 12 * 60 < result.json["sim_time_s"] < 16 * 60
    measured = {
        (metric["category"], metric["criterion"])
        for metric in result.json["metrics"]
        if metric["value"] is not None and metric["status"] == "passed"
    }
    assert {(category, row) for category, rows in TABLE_1.items() for row in rows} <= measured


def test_a_criterion_that_was_not_evaluated_fails_the_run_and_its_junit(tmp_path):
    result = fieldtrial("run", "turn_and_park", "--out", tmp_path, "--no-html", "--set", "time_limit=5s")
    late = next(metric for metric in result.json["metrics"] if metric["criterion"] == "Back in good time")
    assert (result.status, late["status"], late["value"]) == (1, "not_evaluated", None)
    (junit,) = tmp_path.glob("*.xml")
    cases = [case for case in junit.read_text().split("<testcase")[1:] if "Back in good time" in case]
    assert "<failure" in cases[0]


def test_places_and_zones_come_from_gis_files(tmp_path):
    def feature(name, kind, coordinates):
        geometry = {"type": kind, "coordinates": coordinates}
        return {"type": "Feature", "properties": {"name": name}, "geometry": geometry}

    ring = [[0.0003, -0.0001], [0.0006, -0.0001], [0.0006, 0.0001], [0.0003, 0.0001], [0.0003, -0.0001]]
    features = [feature("well", "Point", [0.001, 0]), feature("yard", "Polygon", [ring])]
    (tmp_path / "map.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    (tmp_path / "mission.yaml").write_text("""
version: 1
site: {origin: {lat: 0, lon: 0}, generate: {size: [400, 100]}}
places: {well: {from: {file: map.geojson, where: {name: well}}}}
zones: {yard: {file: map.geojson, where: {name: yard}}}
vehicles: {ugv: {model: fed_alpha, driver: waypoint, speed: 10, route: [[0, 0], well]}}
criteria: [{metric: crossed, zone: yard}]
time_limit: 1 min
""")
    result = fieldtrial("run", tmp_path / "mission.yaml", "--out", tmp_path / "run", "--no-html")
    assert (result.status, result.metric("crossed")) == (0, True)
    # A thousandth of a degree along the equator, less the reach.
    assert result.metric("distance_travelled") == pytest.approx(111.32 - 3, abs=0.2)


def test_the_schema_takes_the_bundled_missions_and_refuses_what_the_decoder_does():
    schema = json.loads(subprocess.check_output([os.fspath(FIELDTRIAL), "schema"]))
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for path in PROFILES:
        validator.validate(yaml.safe_load(path.read_text()))
    validator.validate({"site": yaml.safe_load((ROOT / "terrain_data/sites/krc.yaml").read_text())})
    for mistake in [
        "vehicels: {}",
        "vehicles: {ugv: {driver: waypoints}}",
        "vehicles: {ugv: {sensors: [lidar: {colums: 9}]}}",
        "site: {layers: [trees: {from: {polygon: 3}}]}",
        "events: [when: {all: [not: {entered: {zon: a}}]}]",
        "criteria: [metric: colisions]",
    ]:
        assert not validator.is_valid(yaml.safe_load(mistake)), mistake
