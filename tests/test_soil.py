"""Ruts from one run to the next, read back with GDAL's own tools."""

import pytest
from product import fieldtrial, gdal

LAT, LON = 35.1, -79.1
# Degrees to a metre there, on the WGS 84 ellipsoid.
NORTH, EAST = 1 / 110_942.4, 1 / 91_176.6
HALF_TRACK = 0.9765


def place(x, y):
    return f"{{lat: {LAT + y * NORTH:.10f}, lon: {LON + x * EAST:.10f}}}"


def run(folder, name, *, layers=(), origin=(0, 0), model="fed_alpha", soil="sandy_loam"):
    """Drives 40 m east across a pit that is 20 m long, wherever the origin is."""
    x, y = origin
    pit = f"{{rectangle: [[{-10 - x}, {-10 - y}], [{10 - x}, {10 - y}]]}}"
    layers = [f"soil: {{from: {pit}, is: {soil}}}", *layers]
    mission = folder / f"{name}.yaml"
    mission.write_text(f"""
version: 1
site:
  origin: {place(x, y)}
  generate: {{size: [120, 120]}}
  layers: [{", ".join(f"{{{layer}}}" for layer in layers)}]
vehicles:
  ugv: {{model: {model}, driver: waypoint, speed: 2, route: [{place(-20, 0)}, {place(20, 0)}]}}
time_limit: 40 s
""")
    return fieldtrial("run", mission, "--out", folder / name, "--overwrite", "--no-html")


def depth(file, x, y):
    found = gdal(
        "gdallocationinfo", "-valonly", "-wgs84", file, f"{LON + x * EAST:.10f}", f"{LAT + y * NORTH:.10f}"
    )
    return float(found)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ruts")
    assert run(folder, "first").status == 0
    return folder / "first/ruts.tif"


def test_ruts_are_saved_where_the_wheels_went(first):
    for side in (-1, 1):
        assert 0.04 < depth(first, 0, side * HALF_TRACK) < 0.08
        assert depth(first, 0, side * (HALF_TRACK + 0.3)) == 0
        assert depth(first, 0, side * (HALF_TRACK - 0.3)) == 0
        assert depth(first, 10.3, side * HALF_TRACK) == 0


def test_a_later_run_deepens_them_from_any_origin(first, tmp_path):
    assert run(tmp_path, "second", layers=[f"ruts: {{file: {first}}}"], origin=(13.33, -7.77)).status == 0
    before, after = (depth(file, 0, HALF_TRACK) for file in (first, tmp_path / "second/ruts.tif"))
    assert 1.02 * before < after < 1.3 * before


@pytest.mark.parametrize("warp", [[], ["-t_srs", "EPSG:32617", "-r", "bilinear"]])
def test_ruts_that_nothing_drives_in_come_out_as_they_went_in(first, tmp_path, warp):
    gdal("gdalwarp", *warp, first, tmp_path / "old.tif")
    assert run(tmp_path, "robot", layers=["ruts: {file: old.tif}"], model="tracked_robot").status == 0
    for x in (-8, 0, 5):
        saved = depth(tmp_path / "robot/ruts.tif", x, HALF_TRACK)
        assert saved == pytest.approx(depth(first, x, HALF_TRACK), abs=1e-3)


def test_a_rut_has_no_gaps_as_saved_or_as_loaded(first, tmp_path):
    run(tmp_path, "robot", layers=[f"ruts: {{file: {first}}}"], model="skid_robot")
    every_pixel = "".join(f"{step * 0.05} 1\n" for step in range(-180, 180))
    saved, loaded = (
        [
            float(found)
            for found in gdal("gdallocationinfo", "-valonly", "-geoloc", file, feed=every_pixel).split()
        ]
        for file in (first, tmp_path / "robot/ruts.tif")
    )
    assert len(saved) == 360 and min(saved) > 0.03
    assert loaded == pytest.approx(saved, abs=1e-5)


def test_a_file_of_elevations_is_not_taken_for_ruts(first, tmp_path):
    gdal("gdal_translate", "-scale", 0, 1, 100, 101, first, tmp_path / "heights.tif")
    result = run(tmp_path, "wrong", layers=["ruts: {file: heights.tif}"])
    assert result.status == 2 and "depths, not elevations" in result.messages


def test_a_run_on_rigid_ground_leaves_no_ruts_not_even_an_earlier_runs(tmp_path):
    run(tmp_path, "run")
    assert (tmp_path / "run/ruts.tif").exists()
    assert run(tmp_path, "run", soil="rigid").status == 0
    assert not (tmp_path / "run/ruts.tif").exists()


def test_a_truck_bogs_down_in_mud_that_a_tracked_robot_crosses(tmp_path):
    assert run(tmp_path, "truck", soil="sandy_loam_32").metric("route_completed") is False
    assert run(tmp_path, "robot", soil="sandy_loam_32", model="tracked_robot").status == 0
