"""Files as other people's tools write them: osmium, gdalwarp and gdalbuildvrt."""

import json
from pathlib import Path

import numpy as np
import pytest
from hillside import CELLS, CRS, ROUTE, SOUTH, WEST, height, transform, write_raster
from product import fieldtrial, gdal

CENTRES = np.meshgrid(np.arange(CELLS) + 0.5, np.arange(CELLS)[::-1] + 0.5)


def write_map(name):
    """A barn across the route's first leg, a field beside it, and a shed far off."""
    (east, north), lines = np.mean(ROUTE[:2], axis=0), []
    areas = {"building=barn,height=9": (0, 0), "landuse=meadow": (0, -30), "building=shed": (9000, 0)}
    square = np.array([(-4, -4), (4, -4), (4, 4), (-4, 4)])
    corners = np.concatenate([square + shift + (WEST + east, SOUTH + north) for shift in areas.values()])
    for number, (lon, lat) in enumerate(transform(corners, CRS, "EPSG:4326"), 1):
        lines.append(f"n{number} x{lon:.7f} y{lat:.7f}")
    for number, tags in enumerate(areas):
        lines.append(f"w{number + 1} T{tags} N" + ",".join(f"n{4 * number + at}" for at in (1, 2, 3, 4, 1)))
    Path("map.opl").write_text("\n".join(lines) + "\n")
    gdal("osmium", "cat", "map.opl", "-o", name)


@pytest.mark.parametrize("name", ["map.osm", "map.osm.gz", "map.osm.pbf"])
def test_a_building_of_openstreetmap_stops_the_vehicle_and_the_rest_is_accounted_for(mission, name):
    write_map(name)
    settings = [f"site.layers=[buildings: {{from: {name}}}]", "vehicles.ugv.sensors=[]"]
    result = fieldtrial("run", mission, "--out", "run", *(f"--set={it}" for it in settings))
    assert result.status == 1 and result.metric("collisions") >= 1
    [account] = [account for account in result.json["inputs"] if account["file"].endswith(name)]
    assert (account["read"], account["used"], [left["count"] for left in account["left_out"]]) == (
        3,
        1,
        [1, 1],
    )
    assert "landuse=meadow" in Path("run/report.html").read_text()


def test_layer_info_lists_what_a_filter_can_name(mission):
    write_map("map.osm.pbf")
    [layer] = fieldtrial("layer", "info", "map.osm.pbf").json["layers"]
    values = {attribute["name"]: attribute["values"] for attribute in layer["attributes"]}
    assert (layer["polygons"], values["building"], values["height"]) == (3, {"barn": 1, "shed": 1}, {"9": 1})
    no_go = "site.layers=[no_go: {from: {file: map.osm.pbf, where: {landuse: medow}}}]"
    result = fieldtrial("check", mission, "--set", no_go)
    assert result.status == 2 and "meadow" in result.messages


@pytest.mark.parametrize("marker", [-9999, 0])
@pytest.mark.parametrize("method", ["near", "bilinear", "cubic", "lanczos"])
@pytest.mark.parametrize("cell", [0.7, 0.25])
def test_nodata_that_gdalwarp_was_not_told_of_does_not_become_ground(mission, marker, method, cell):
    write_raster("cut.tif", np.where(CENTRES[0] > 150, marker, height(*CENTRES)), "-ot", "Float32")
    gdal("gdalwarp", "-r", method, "-tr", cell, cell, "cut.tif", "warped.tif")
    [file] = fieldtrial("terrain", "info", "warped.tif").json["files"]
    real = height(*CENTRES)[CENTRES[0] < 150]
    assert real.min() - 0.3 < file["min_m"] < file["max_m"] < real.max() + 0.3
    sample = fieldtrial("terrain", "sample", "warped.tif", "--x", WEST + 130, "--y", SOUTH + 100)
    assert sample.json["elevation_m"] == pytest.approx(height(130, 100), abs=0.1)


def test_a_seam_that_was_blended_with_zeros_is_no_ground(mission):
    write_raster("seam.tif", height(*CENTRES) * np.where(abs(CENTRES[0] - 100) < 1, 0.5, 1))
    [file] = fieldtrial("terrain", "info", "seam.tif").json["files"]
    assert (file["min_m"], file["nodata_cells"]) == (
        pytest.approx(height(*CENTRES).min(), abs=0.01),
        2 * CELLS,
    )


def test_feet_are_not_taken_for_metres_in_a_mosaic(mission):
    tile = Path("tile.vrt")
    gdal("gdal_translate", "dem.tif", tile)
    tile.write_text(tile.read_text().replace("<SimpleSource>", "<UnitType>ft</UnitType><SimpleSource>"))
    gdal("gdal_translate", tile, "feet.tif")
    gdal("gdalbuildvrt", "mosaic.vrt", "feet.tif")
    result = fieldtrial("check", mission, "--set", "site.elevation=mosaic.vrt")
    assert result.status == 2 and "vertical_unit" in result.messages


def test_a_mosaic_that_has_lost_a_tile_is_refused(mission):
    for name, column in [("west.tif", 0), ("east.tif", 100)]:
        gdal("gdal_translate", "-srcwin", column, 0, 100, CELLS, "dem.tif", name)
    gdal("gdalbuildvrt", "mosaic.vrt", "west.tif", "east.tif")
    assert fieldtrial("check", mission, "--set", "site.elevation=mosaic.vrt").status == 0
    Path("east.tif").unlink()
    result = fieldtrial("check", mission, "--set", "site.elevation=mosaic.vrt")
    assert result.status == 2 and "east.tif" in result.messages


def test_init_with_its_arguments_swapped_gives_the_command_to_type(mission):
    result = fieldtrial("init", "route.kml", "dem.tif", "--out", "new.yaml")
    assert result.status == 2 and "init dem.tif route.kml" in json.dumps(result.json)
