"""The off-road missions through the command: audit, resume, the mobility map and a dirty lens."""

import json

import pytest
from product import fieldtrial, gdal

MISSIONS = [
    "rock_in_grass",
    "ford",
    "track_after_rain",
    "convoy_in_dust",
    "forest_gnss",
    "beyond_the_battery",
]


@pytest.mark.parametrize("name", MISSIONS)
def test_no_saboteur_passes(name):
    assert fieldtrial("audit", name).status == 0


def test_a_resumed_run_has_the_energy_and_the_digest_of_the_whole_run(tmp_path):
    whole = fieldtrial("run", "beyond_the_battery", "--out", tmp_path / "whole", "--no-html")
    resumed = fieldtrial(
        "resume", tmp_path / "whole", "--at", "9s", "--out", tmp_path / "resumed", "--no-html"
    )
    assert (resumed.json["digest"], resumed.json["metrics"]) == (whole.json["digest"], whole.json["metrics"])


def test_gdal_finds_the_river_and_its_ford_in_the_map_and_check_warns_of_the_river(tmp_path):
    result = fieldtrial("mobility", "ford", "--out", tmp_path / "map.tif")
    assert 0.01 < result.json["no_go_share"] < 0.1

    def bands_at(latitude):
        found = gdal("gdallocationinfo", "-valonly", "-wgs84", tmp_path / "map.tif", "-88.503407", latitude)
        return [float(value) for value in found.split()]

    assert bands_at("47.16700") == [0, 8]
    assert bands_at("47.16718") == [1.5, 3]
    assert fieldtrial("check", "ford").json["warnings"] == []
    naive = fieldtrial("check", "ford", "--set", "parameters.crossing=0")
    assert "no-go ground" in json.dumps(naive.json["warnings"])


def test_a_snapshot_shows_the_dirt_on_a_lens(tmp_path):
    def picture(dirt):
        fault = f"events=[{{when: {{time: 0 s}}, do: [fault: {{vehicle: ugv, in: camera, dirt: {dirt}}}]}}]"
        settings = ["--set", "vehicles.ugv.sensors=[camera]", "--set", fault]
        assert (
            fieldtrial("snapshot", "ford", *settings, "--at", "1s", "--out", tmp_path / "view.png").status
            == 0
        )
        return (tmp_path / "view.png").read_bytes()

    assert picture(0) != picture(0.3)
