"""A small site, written with GDAL's own tools, whose grid is turned and stretched against true north."""

import json
from functools import cache

import numpy as np
from product import gdal

# UTM zone 16 is a zone too far west for this place: its grid is 4.5 degrees and 0.6 % off.
CRS = "EPSG:32616"
WEST, SOUTH, CELLS = 1_220_000, 3_912_000, 200
ROUTE = [(60, 60), (100, 70), (120, 100), (110, 130)]

MISSION = """\
version: 1
name: Hillside
site:
  elevation: dem.tif
vehicles:
  ugv:
    model: fed_alpha
    driver: waypoint
    sensors: [lidar, {camera: {width: 160, height: 90}}, odometry]
    route: route.kml
    speed: 15 km/h
time_limit: 1 min
"""


def height(east, north):
    return 200 + 0.08 * east - 0.03 * north + 1.5 * np.sin(east / 11) * np.cos(north / 17)


@cache
def gdaltransform(feed, source, target):
    return gdal("gdaltransform", "-s_srs", source, "-t_srs", target, "-output_xy", feed=feed)


def transform(points, source, target):
    feed = "\n".join(f"{x:.9f} {y:.9f}" for x, y in points)
    return np.loadtxt(gdaltransform(feed, source, target).splitlines(), ndmin=2)


def write_raster(name, values, *options):
    """On the site's grid, with the northernmost row first."""
    header = f"ncols {CELLS}\nnrows {CELLS}\nxllcorner {WEST}\nyllcorner {SOUTH}\ncellsize 1"
    np.savetxt("grid.asc", values, header=header, comments="", fmt="%g")
    gdal("gdal_translate", "-a_srs", CRS, *options, "grid.asc", name)


def write_site(folder):
    centres = np.arange(CELLS) + 0.5
    header = f"ncols {CELLS}\nnrows {CELLS}\nxllcorner {WEST}\nyllcorner {SOUTH}\ncellsize 1"
    np.savetxt(folder / "dem.asc", height(*np.meshgrid(centres, centres[::-1])), header=header, comments="")
    gdal("gdal_translate", "-a_srs", CRS, folder / "dem.asc", folder / "dem.tif")

    points = transform(np.add(ROUTE, (WEST, SOUTH)), CRS, "EPSG:4326")
    (folder / "route.kml").write_text(
        '<kml xmlns="http://www.opengis.net/kml/2.2"><Placemark><LineString><coordinates>\n'
        + "".join(f"{lon},{lat},0\n" for lon, lat in points)
        + "</coordinates></LineString></Placemark></kml>\n"
    )
    (folder / "mission.yaml").write_text(MISSION)
    return folder / "mission.yaml"


def above_sea(fix):
    """The elevation of a NavSatFix, by GDAL's EGM96."""
    place = f"{fix.longitude} {fix.latitude} {fix.altitude}"
    return float(
        gdal("gdaltransform", "-s_srs", "EPSG:4979", "-t_srs", "EPSG:4326+5773", feed=place).split()[2]
    )


def heights_above_file(points, origin, dem):
    """Against the file as GDAL reads it, bilinear between cell centres."""
    about_origin = f"+proj=aeqd +lat_0={origin.latitude} +lon_0={origin.longitude} +datum=WGS84"
    info = json.loads(gdal("gdalinfo", "-json", dem))
    west, width, _, north, _, height = info["geoTransform"]
    on_grid = transform(points[:, :2], about_origin, info["coordinateSystem"]["wkt"])
    cells = np.loadtxt(gdal("gdal_translate", "-q", "-of", "XYZ", dem, "/vsistdout/").splitlines())
    cells = cells[:, 2].reshape(info["size"][::-1])
    at = np.clip((on_grid - (west, north)) / (width, height) - 0.5, 0, np.subtract(info["size"], 1.000001))
    (column, row), (right, down) = at.astype(int).T, (at % 1).T
    upper, lower = (
        cells[line, column] * (1 - right) + cells[line, column + 1] * right for line in (row, row + 1)
    )
    return points[:, 2] + above_sea(origin) - (upper * (1 - down) + lower * down)
