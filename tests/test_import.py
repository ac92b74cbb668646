"""`terrain`, `route` and `init`, on files that GDAL's own tools have written."""

import http.server
import json
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hillside import CRS, ROUTE, SOUTH, WEST, height, transform
from product import ODOMETRY_ONLY, fieldtrial, gdal

SPOT = (83.5, 121.5)


def sample(*arguments, spot=SPOT):
    [[lon, lat]] = transform([np.add(spot, (WEST, SOUTH))], CRS, "EPSG:4326")
    return fieldtrial("terrain", "sample", *arguments, "--lat", lat, "--lon", lon)


def tool(command):
    gdal(*command.split())


def write_features(path, geometries, **properties):
    crs = {"type": "name", "properties": {"name": CRS}}
    features = [{"type": "Feature", "properties": properties, "geometry": shape} for shape in geometries]
    Path(path).write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("a.img", "gdal_translate -of HFA"),
        ("a.nc", "gdal_translate -of netCDF"),
        ("a.gpkg", "gdal_translate -of GPKG"),
        ("a.bil", "gdal_translate -of EHdr"),
        ("a.vrt", "gdal_translate -of VRT"),
        ("cloud_optimised.tif", "gdal_translate -of COG -co BIGTIFF=YES"),
        ("big_endian.tif", "gdal_translate -co ENDIANNESS=BIG -mo AREA_OR_POINT=Point"),
        ("packed.tif", "gdal_translate -ot Int16 -scale 200 201 0 200 -a_scale 0.005 -a_offset 200"),
        ("degrees.tif", "gdalwarp -r cubic -dstnodata -9999 -t_srs EPSG:4326"),
        ("mercator.tif", "gdalwarp -r cubic -dstalpha -t_srs EPSG:3857"),
        ("undeclared.tif", "gdalwarp -r cubic -t_srs EPSG:32617"),
    ],
)
def test_every_raster_of_one_hillside_gives_its_height(mission, name, command):
    gdal(*command.split(), "dem.tif", name)
    assert sample(name).json["elevation_m"] == pytest.approx(height(*SPOT), abs=0.01)


def test_a_cells_centre_has_the_value_that_gdal_finds_there(mission):
    x, y = np.add(SPOT, (WEST, SOUTH))
    expected = float(gdal("gdallocationinfo", "-valonly", "-geoloc", "dem.tif", x, y))
    result = fieldtrial("terrain", "sample", "dem.asc", "--x", x, "--y", y)
    assert result.json["elevation_m"] == pytest.approx(expected, abs=1e-3)
    assert "does not say its CRS" in result.messages


def test_a_sample_is_the_ground_that_a_mission_starts_on(mission):
    report = fieldtrial(
        "run", mission, "--set", "time_limit=0.1", "--set", "site.smoothing=20m", *ODOMETRY_ONLY
    ).json
    smoothed = sample("dem.tif", "--smoothing", "20m", spot=ROUTE[0]).json["elevation_m"]
    assert smoothed == pytest.approx(report["origin"]["elevation_m"], abs=1e-3)
    assert abs(smoothed - height(*ROUTE[0])) > 0.1


def test_the_size_is_the_grounds_not_the_maps(mission):
    tool("gdal_translate -a_srs EPSG:3857 -a_ullr 0 8399838 200 8399638 dem.tif north.tif")
    # At 60 degrees north, Web Mercator doubles lengths on a sphere; the ellipsoid's radii do the rest.
    size = fieldtrial("terrain", "info", "north.tif").json["ground_size_m"]
    assert size == pytest.approx([100.252, 100.084], abs=0.01)


def test_one_of_several_grids_or_bands_is_chosen(mission):
    tool("gdal_translate -scale 0 1 10 11 dem.tif canopy.tif")
    tool("gdalbuildvrt -separate both.vrt canopy.tif dem.tif")
    tool("gdal_translate both.vrt both.nc")
    assert sample("both.nc", "--name", "Band2").json["elevation_m"] == pytest.approx(height(*SPOT), abs=0.01)
    assert "2 grids" in fieldtrial("check", mission, "--set", "site.elevation=both.nc").messages
    assert "2 bands" in sample("both.vrt").messages
    run = fieldtrial(
        "run",
        mission,
        "--set",
        "time_limit=0.1",
        "--set",
        "site.elevation={file: both.vrt, band: 2}",
        *ODOMETRY_ONLY,
    )
    assert run.json["origin"]["elevation_m"] == pytest.approx(height(*ROUTE[0]), abs=0.01)


@pytest.mark.parametrize(
    ("name", "options", "flags"),
    [
        ("tin.gpkg", "", []),
        ("tin.shp", "-nlt POLYGONZ", []),
        ("patches.shp", "-lco SHPT=MULTIPATCH", []),
        ("tin.dxf", "", ["--crs", CRS]),
    ],
)
def test_polygons_with_heights_are_a_tin(mission, name, options, flags):
    corners = [
        [WEST + x, SOUTH + y, 50 + 0.1 * x - 0.2 * y] for x, y in [(0, 0), (200, 0), (200, 200), (0, 200)]
    ]
    rings = [[corners[index] for index in ring] for ring in [(0, 1, 2, 0), (0, 2, 3, 0)]]
    if name.endswith("dxf"):
        # GDAL reads 3DFACEs, but does not write them.
        groups = [
            "".join(
                f"{code + index}\n{value}\n"
                for index, at in enumerate(ring)
                for code, value in zip((10, 20, 30), at, strict=True)
            )
            for ring in rings
        ]
        faces = "".join(f"0\n3DFACE\n8\n0\n{group}" for group in groups)
        Path(name).write_text(f"0\nSECTION\n2\nENTITIES\n{faces}0\nENDSEC\n0\nEOF\n")
    else:
        write_features("tin.json", [{"type": "Polygon", "coordinates": [ring]} for ring in rings])
        gdal("ogr2ogr", *options.split(), name, "tin.json")
    assert sample(name, *flags).json["elevation_m"] == pytest.approx(50 + 8.35 - 24.3, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["dem.tif", "--crs", "EPSG:99"], "`EPSG:99` is not a CRS"),
        (["dem.asc"], "--crs"),
        (["dme.tif"], "did you mean `dem.tif`?"),
        (["mission.yaml"], "cannot read mission.yaml"),
        (["route.kml"], "neither a raster nor polygons with heights"),
        (["picture.tif"], "looks like a picture"),
        (["cut.tif"], "cannot read cut.tif"),
        (["corner.tif"], "is off the terrain"),
        (["empty.tif"], "no heights here"),
    ],
)
def test_what_gives_no_height_says_why(mission, arguments, said):
    recipes = {
        "picture.tif": "-ot Byte -b 1 -b 1 -b 1",
        "corner.tif": "-srcwin 0 0 20 20",
        "empty.tif": "-scale 0 1 7 7 -a_nodata 7",
    }
    if options := recipes.get(arguments[0]):
        tool(f"gdal_translate {options} dem.tif {arguments[0]}")
    Path("cut.tif").write_bytes(Path("dem.tif").read_bytes()[:9000])
    result = sample(*arguments)
    assert result.status == 2 and said in result.messages, result.messages


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.shp", ""),
        ("a.gpkg", "-t_srs EPSG:2264"),
        ("a.fgb", "-nlt MULTILINESTRING"),
        ("a.gml", "-t_srs EPSG:4326"),
        ("a.kmz", "-f LIBKML"),
        ("a.gpx", "-t_srs EPSG:4326"),
        ("a.geojson", "-lco RFC7946=YES -lco COORDINATE_PRECISION=10"),
        ("projected.geojson", ""),
        ("a.csv", "-t_srs EPSG:4326 -lco GEOMETRY=AS_WKT"),
    ],
)
def test_every_file_of_one_route_gives_its_points(mission, name, options):
    points = np.add(ROUTE, (WEST, SOUTH))
    write_features("line.json", [{"type": "LineString", "coordinates": points.tolist()}], name="Lap")
    gdal("ogr2ogr", *options.split(), name, "line.json")
    route = fieldtrial("route", "info", name).json
    [lon, lat] = transform(points, CRS, "EPSG:4326")[0]
    assert (route["name"], route["point_count"]) == ("Lap", len(ROUTE))
    assert route["first_point"] == pytest.approx({"lat": lat, "lon": lon}, abs=1e-8)
    assert route["length_m"] == pytest.approx(
        fieldtrial("route", "info", "route.kml").json["length_m"], abs=0.01
    )


def test_a_spreadsheet_and_a_zipped_shapefile_are_routes(mission):
    Path("a.csv").write_text("Name,Latitude,Longitude\nA,45,10\nB,45.001,10\n")
    tool("ogr2ogr -oo AUTODETECT_TYPE=YES a.xlsx a.csv")
    assert fieldtrial("route", "info", "a.xlsx").json["length_m"] == pytest.approx(111.132, abs=1e-3)
    tool("ogr2ogr line.shp route.kml")
    with zipfile.ZipFile("line.zip", "w") as archive:
        for part in Path().glob("line.[sdp]??"):
            archive.write(part)
    assert fieldtrial("route", "info", "line.zip").json["point_count"] == len(ROUTE)


def test_a_mission_takes_a_route_by_name_and_crs(mission):
    rows = [
        f"{name},{WEST + x},{SOUTH + y}"
        for name, part in [("lap", ROUTE), ("leg", ROUTE[:2])]
        for x, y in part
    ]
    Path("plans.csv").write_text("\n".join(["route,easting,northing", *rows]))
    key = "vehicles.ugv.route="
    assert "`lap`, `leg`" in fieldtrial("check", mission, "--set", key + "plans.csv").messages
    chosen = fieldtrial(
        "run", mission, "--set", key + f"{{file: plans.csv, name: lap, crs: '{CRS}'}}", *ODOMETRY_ONLY
    )
    assert chosen.json["sim_time_s"] == pytest.approx(
        fieldtrial("run", mission, *ODOMETRY_ONLY).json["sim_time_s"], abs=0.05
    )


def test_a_logged_track_loses_the_jitter_of_standing_still(mission):
    jitter = np.random.default_rng(1).normal(ROUTE[0], 0.1, (200, 2))
    points = transform(np.vstack([jitter, ROUTE[1:]]) + np.array([WEST, SOUTH]), CRS, "EPSG:4326")
    fixes = "".join(f'<trkpt lat="{lat}" lon="{lon}"/>' for lon, lat in points)
    Path("log.gpx").write_text(f"<gpx><trk><trkseg>{fixes}</trkseg></trk></gpx>")
    logged = fieldtrial("run", mission, "--set", "vehicles.ugv.route=log.gpx", *ODOMETRY_ONLY).json
    assert logged["sim_time_s"] == pytest.approx(
        fieldtrial("run", mission, *ODOMETRY_ONLY).json["sim_time_s"], abs=0.3
    )


def test_init_writes_a_mission_that_passes_and_never_overwrites(mission):
    Path("route.kml").rename(odd := "lap #1: 'it' {x}.kml")
    Path("trials").mkdir()
    command = ["init", "dem.asc", odd, "--crs", CRS, "--out", "trials/first.yaml"]
    assert fieldtrial(*command).status == 0
    text = Path("trials/first.yaml").read_text()
    assert '"../dem.asc"' in text and "# " in text
    assert fieldtrial("run", "trials/first.yaml", "--no-html").json["verdict"] == "pass"
    again = fieldtrial(*command, "--smoothing", "5")
    assert again.status == 2 and Path("trials/first.yaml").read_text() == text


def test_init_leaves_no_mission_that_cannot_run(mission):
    result = fieldtrial("init", "dem.asc", "route.kml", "--out", "new.yaml")
    assert result.status == 2 and "does not say its CRS" in result.messages
    assert not Path("new.yaml").exists()


def test_init_places_a_local_grid_and_its_route(mission):
    tool("gdal_translate -of AAIGrid -a_ullr 0 200 200 0 dem.asc local.asc")
    Path("local.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in ROUTE))
    assert (
        fieldtrial("init", "local.asc", "local.csv", "--origin", "-33.9,151.2", "--out", "a.yaml").status == 0
    )
    assert fieldtrial("run", "a.yaml", *ODOMETRY_ONLY).json["verdict"] == "pass"


def test_no_file_or_string_makes_gdal_call_a_server(mission, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def handle(self):
            requests.append(self.rfile.readline())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a"
        tool("gdal_translate -of VRT dem.tif local.vrt")
        virtual = Path("local.vrt").read_text()
        Path("remote.vrt").write_text(virtual.replace("dem.tif", f"/vsicurl/{url}.tif"))
        Path("nested.vrt").write_text(virtual.replace("dem.tif", "remote.vrt"))
        Path("service.xml").write_text(f"<WCS_GDAL><ServiceURL>{url}</ServiceURL></WCS_GDAL>")
        Path("layer.vrt").write_text(
            f'<OGRVRTDataSource><OGRVRTLayer name="a"><SrcDataSource>{url}.json</SrcDataSource>'
            "</OGRVRTLayer></OGRVRTDataSource>"
        )
        link = {"type": "link", "properties": {"href": url}}
        Path("linked.json").write_text(json.dumps({"type": "FeatureCollection", "crs": link, "features": []}))
        results = [
            *(sample(name) for name in ["remote.vrt", "nested.vrt", "service.xml", "linked.json", url]),
            sample("dem.tif", "--crs", url),
            fieldtrial("route", "info", "layer.vrt"),
        ]
        server.shutdown()
    assert ([result.status for result in results], requests) == ([2] * len(results), [])
    assert "not a local file" in results[1].messages
