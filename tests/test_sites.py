"""Sites with layers: previews and exports as other programs read them, and real sites."""

import json
from pathlib import Path

import cv2
import pytest
from product import ROOT, fieldtrial, gdal

REAL = ROOT.parent / "shared/field_data/sites"
needs_real_sites = pytest.mark.skipif(
    not REAL.is_dir(), reason="the real sites are not beside the repository"
)

SITE = """\
version: 1
origin: {lat: -33.5, lon: 149.9}
generate: {size: [120, 80], elevation: 700 m}
layers:
  - surface: {from: {rectangle: [[-60, 0], [0, 40]]}, is: snow}
  - roads: {from: {line: [[-50, -20], [50, -20]]}, surface: asphalt}
  - step: {from: {rectangle: [[20, 10], [40, 30]]}, height: 0.4 m}
  - soil: {from: {rectangle: [[20, 10], [40, 30]]}, is: loam}
  - trees: {from: {points: [[10, -5]]}, height: 9 m, name: "=old <oak>"}
  - no_go: {from: {points: [[0, 0]], width: 10 m}, name: centre}
"""


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("site.yaml").write_text(SITE)


def value_at(raster, x, y):
    about_origin = "+proj=aeqd +lat_0=-33.5 +lon_0=149.9 +datum=WGS84"
    return gdal("gdallocationinfo", "-valonly", "-l_srs", about_origin, raster, x, y).strip()


def test_gdal_reads_a_generated_site_and_it_is_not_overwritten():
    assert fieldtrial("terrain", "generate", "site.yaml", "--out", "gis", "--resolution", "25cm").status == 0
    assert [float(value_at("gis/elevation.tif", x, 20)) for x in (19.6, 20.4)] == pytest.approx([700, 700.4])
    for raster, x, y, name in [
        ("surfaces", -30, 20, "snow"),
        ("surfaces", 0, -21, "asphalt"),
        ("soils", 30, 20, "loam"),
    ]:
        info = json.loads(gdal("gdalinfo", "-json", f"gis/{raster}.tif"))
        assert info["bands"][0]["metadata"][""][f"CLASS_{value_at(f'gis/{raster}.tif', x, y)}"] == name
        assert "UTM zone 55S" in info["coordinateSystem"]["wkt"]
    features = gdal("ogrinfo", "-al", "gis/features.gpkg")
    assert all(text in features for text in ("=old <oak>", "height_m (Real) = 9", "roads_lines", "centre"))

    refused = fieldtrial("terrain", "generate", "site.yaml", "--out", "gis")
    assert refused.status == 2 and "--overwrite" in refused.messages
    assert fieldtrial("terrain", "generate", "site.yaml", "--out", "gis", "--overwrite").status == 0


def test_a_preview_is_north_up_with_its_layers_and_zones():
    assert fieldtrial("terrain", "preview", "site.yaml", "--size", 480).json["pixel_m"] == 0.25
    picture = cv2.imread("preview.png")[:, :, ::-1].astype(int)
    snow, field, road, zone = (
        picture[160 - 4 * y, 240 + 4 * x] for x, y in [(-30, 20), (-30, -8), (-30, -20), (-5, 0)]
    )
    assert (
        snow.min() > 200
        and field[1] > field[2] + 20
        and road.max() - road.min() < 15
        and zone[0] > 3 * zone[1]
    )


def test_a_preview_has_its_grid_at_round_metres_and_a_bar_of_the_stated_length():
    result = fieldtrial("terrain", "preview", "site.yaml", "--size", 480)
    picture = cv2.imread("preview.png").astype(int)
    grey = picture[200:230].mean((0, 2))
    assert sorted((grey[1:-1] - (grey[:-2] + grey[2:]) / 2).argsort()[-3:] + 1) == [40, 240, 440]
    bar = (picture[332, 8:].max(1) < 40).argmin()
    assert bar * result.json["pixel_m"] == result.json["bar_m"]


def test_a_mission_and_an_elevation_file_can_be_previewed(mission):
    for source in (mission, "dem.tif"):
        assert fieldtrial("terrain", "preview", source, "--size", 200).status == 0
        has_route = (cv2.imread("preview.png") == (255, 90, 20)).all(axis=2).any()
        assert has_route == (source == mission)


def drive(site, vehicle):
    mission = {
        "version": 1,
        "site": site,
        "vehicles": {"ugv": {"driver": "waypoint", **vehicle}},
        "time_limit": 300,
    }
    Path("mission.yaml").write_text(json.dumps(mission))
    return fieldtrial("run", "mission.yaml")


@needs_real_sites
def test_fort_bragg_with_imagery_land_cover_soils_and_trees():
    folder, route = REAL / "fort_bragg", str(REAL.parent.parent / "first_mission/patrol.kml")
    soils = {
        "from": f"{folder}/soils.shp",
        "attribute": "MUSYM",
        "classes": {"JT": "loam", "other": "firm_sand"},
    }
    layers = [
        {"imagery": f"{folder}/naip_2014_rgb_1m.tif"},
        {"surface": {"from": f"{folder}/landcover_1m.tif", "classes": "nlcd"}},
        {"soil": soils},
        {"trees": {"canopy": {"file": f"{folder}/vegetation_top_2012_2m.tif", "above": "sea"}}},
        {"clear": {"from": {"file": route, "width": "7 m"}}},
    ]
    site = {"elevation": f"{folder}/dem_2016_1m.tif", "layers": layers}
    result = drive(site, {"model": "fed_alpha", "route": route, "speed": "15 km/h"})
    assert (result.status, result.json["warnings"]) == (0, []), result.messages


@needs_real_sites
def test_in_delft_a_street_can_be_driven_and_a_house_cannot():
    folder = REAL / "delft"
    layers = [
        {"water": {"from": f"{folder}/bgt_waterdeel.sqlite"}},
        {"roads": {"from": f"{folder}/bgt_wegdeel.sqlite", "surface": "asphalt"}},
        {"buildings": {"from": f"{folder}/bgt_pand.sqlite", "height": [6, 11]}},
    ]
    site = {"elevation": f"{folder}/ahn3_*.laz", "crs": "EPSG:28992", "layers": layers}
    for end, reasons in [("84962,447560", ""), ("84930,447560", "hit a building")]:
        Path("street.csv").write_text(f"x,y\n84920,447529\n{end}\n")
        result = drive(site, {"model": "skid_robot", "route": "street.csv", "speed": 1, "reach": 1})
        assert reasons in " ".join(result.json["reasons"]) and result.status == bool(reasons), result.messages
