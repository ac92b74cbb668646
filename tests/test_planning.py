"""`fieldtrial plan` on rasters from GDAL's tools, against exhaustive search and SpatiaLite's geodesics."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from hillside import CRS, SOUTH, WEST, transform, write_raster
from product import fieldtrial, gdal, true_length

NO_DATA = 9999


def place(east, north):
    ((lon, lat),) = transform([(WEST + east, SOUTH + north)], CRS, "EPSG:4326")
    return f"{lat:.8f},{lon:.8f}"


@pytest.fixture
def risk(mission):
    """Blocks of 20 m, by column and row from the south-west. One with no data would be the riskiest."""
    blocks = {(2, 4): 3, (4, 3): 5, (5, 5): 2, (7, 4): 4, (6, 7): 9, (3, 7): 6, (8, 1): 7}
    values = np.zeros((200, 200))
    for (column, row), value in {**blocks, (4, 5): NO_DATA}.items():
        values[20 * row : 20 * row + 20, 20 * column : 20 * column + 20] = value
    write_raster("risk.tif", values[::-1], "-a_nodata", NO_DATA)
    return {(20 * column + 10, 20 * row + 10): value for (column, row), value in blocks.items()}


def plan(*options, raster="risk.tif"):
    return fieldtrial("plan", raster, "--start", place(25, 60), "--end", place(175, 110), *options)


def on_grid(points):
    return transform([(it["lon"], it["lat"]) for it in points], "EPSG:4326", CRS) - (WEST, SOUTH)


def test_a_mission_passes_on_the_best_route_from_a_geotiff(mission, risk):
    result = plan("--range", "0.22 km", "--cell", 20, "--out", "route.kml", "--overwrite")
    planned = result.json
    assert (result.status, planned["proven_best"], planned["warnings"]) == (0, True, [])
    assert true_length("route.kml") == pytest.approx(planned["length_m"], abs=1e-6)

    def length(cells):
        return np.linalg.norm(np.diff([(25, 60), *cells, (175, 110)], axis=0), axis=1).sum()

    stretch = length(on_grid(planned["points"])[1:-1]) / planned["length_m"]
    orders = (order for count in range(8) for order in itertools.permutations(risk, count))
    best = max((it for it in orders if length(it) <= 220 * stretch), key=lambda it: sum(map(risk.get, it)))
    assert planned["risk"] == sum(map(risk.get, best)) < sum(risk.values())
    assert on_grid(planned["points"])[1:-1] == pytest.approx(np.array(best), abs=0.01)

    run = fieldtrial(
        "run", mission, "--no-html", "--set", "vehicles.ugv.sensors=[]", "--set", "time_limit=2 min"
    )
    assert run.status == 0 and run.metric("waypoints_reached") >= len(best), run.messages


def test_the_range_is_in_true_metres_to_the_millimetre_in_every_format(risk):
    most = plan("--range", 220, "--cell", 20).json
    less = plan("--range", most["length_m"] - 0.001, "--cell", 20).json
    assert less["risk"] < most["risk"]
    for suffix in ["kml", "gpx", "geojson", "gpkg", "csv", "plan", "waypoints", "yaml"]:
        assert plan("--range", most["length_m"], "--cell", 20, "--out", f"a.{suffix}").json == most
        assert fieldtrial("route", "info", f"a.{suffix}").json["length_m"] == pytest.approx(
            most["length_m"], abs=1e-7
        )


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:2264"])
def test_the_same_risk_is_found_in_degrees_in_mercator_and_in_feet(risk, crs):
    gdal("gdalwarp", "-t_srs", crs, "risk.tif", "warped.tif")
    planned = plan("--range", 500, "--cell", 6, "--nodes", 3, "--out", "a.geojson", raster="warped.tif").json
    assert planned["cell_m"] == pytest.approx([6, 6], abs=0.7) and true_length("a.geojson") <= 500
    assert planned["risk"] == 27 and abs(on_grid(planned["nodes"]) - (130, 150)).max() < 10


def test_hundreds_of_nodes_give_a_repeatable_round_trip_that_is_not_called_best(mission):
    write_raster("risk.tif", np.random.default_rng(1).random((200, 200)) ** 9)
    options = ("plan", "risk.tif", "--start", place(100, 100), "--range", 300, "--cell", 5)
    first = fieldtrial(*options, "--time-limit", "1 h", "--out", "a.geojson").json
    assert (len(first["nodes"]), first["proven_best"], first["timed_out"]) == (200, False, False)
    assert first["points"][0] == first["points"][-1] and 290 < true_length("a.geojson") <= 300
    assert fieldtrial(*options, "--time-limit", "2 h").json == first
    hurried = fieldtrial(*options, "--time-limit", 0).json
    assert hurried["timed_out"] and hurried["length_m"] <= 300 and 0 < hurried["risk"] < first["risk"]


def test_a_band_is_scaled_and_a_patrol_crosses_the_date_line(mission):
    values = np.full((200, 200), -4)
    values[:20, :20], values[:20, -20:] = 10, 30
    corners = ("-a_ullr", 179.5, 61, 180.5, 60.5, "-a_srs", "EPSG:4326", "-a_scale", 0.5, "-b", 1, "-b", 1)
    write_raster("risk.tif", values, *corners)
    options = ("--start", "60.6,180", "--range", "160 km", "--cell", "5.5 km", "--band", 2)
    result = fieldtrial("plan", "risk.tif", *options)
    assert [(it["lon"], it["risk"]) for it in result.json["nodes"]] == [(-179.55, 15), (179.55, 5)]
    assert result.json["risk"] == 20 and "below zero" in result.messages


@pytest.mark.parametrize(
    ("raster", "options", "message"),
    [
        ("risk.tif", ("--range", 100), "beyond the range of 100 m"),
        ("risk.tif", ("--range", 300, "--band", 2), "has no band 2"),
        ("risk.tif", ("--range", 300, "--nodes", 0), "give 1 to 1000"),
        ("risk.tif", ("--range", 300, "--crs", "EPSG:32617"), "no part of risk.tif is within range"),
        ("risk.tif", ("--range", 157.2, "--cell", 20), "has no risk within range"),
        ("risk.tif", ("--range", 300, "--out", "route.kml"), "add --overwrite"),
        ("risk.tif", ("--range", 300, "--out", "route.gpz"), "did you mean `gpx`"),
        ("dem.asc", ("--range", 300), "does not say its CRS"),
        ("mission.yaml", ("--range", 300), "cannot read"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(risk, raster, options, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = plan(*options, raster=raster)
    assert result.status == 2 and message in json.dumps(result.json), result.messages
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
