"""The files that the manual's examples take for granted, and the missions that its fragments are part of.

Nearly all of them lie around one origin. Shapes are given in metres east and north of it.
"""

import json
import math
import struct
from pathlib import Path

import numpy as np
from product import ROOT, gdal

LAT, LON = 47.167, -88.504
# Metres east and north of the origin.
LOCAL_CRS = f"+proj=tmerc +lat_0={LAT} +lon_0={LON} +datum=WGS84 +units=m"
ROUTE = [(0, 0), (15, 0), (30, 2)]
FIELD = [(40, 40), (60, 40), (60, 60), (40, 60), (40, 40)]

SITE = f"site: {{elevation: dem.tif, origin: {{lat: {LAT}, lon: {LON}}}, margin: 1 km}}\n"
TRUCK = "model: fed_alpha, driver: waypoint, speed: 15 km/h"
UGV = f"""\
vehicles:
  ugv: {{{TRUCK}, route: [[0, 0], [30, 0]], sensors: [lidar, gnss]}}
time_limit: 2 min
"""
NAMES = """\
places: {ridge: [20, 0]}
zones:
  woods: {rectangle: [[10, -5], [20, 5]]}
  passage: {rectangle: [[2, -5], [8, 5]]}
"""
CONVOY = f"""\
vehicles:
  lead: {{{TRUCK}, route: [[0, 0], [30, 0]]}}
  one: {{{TRUCK}, at: [-15, 0]}}
  two: {{{TRUCK}, at: [-30, 0]}}
parameters: {{delay: 2 s}}
zones: {{marsh: {{rectangle: [[10, -5], [20, 5]]}}}}
time_limit: 2 min
"""
PATROL = """\
phases: [{name: departure, until: {arrived: lead}}]
events: [{name: alarm, when: {time: 2 s}, do: [signal: take_cover]}]
"""
BASES = {
    "alone": "",
    "no site": UGV.replace("[[0, 0], [30, 0]]", "patrol.kml"),
    "ground": SITE + UGV + NAMES,
    "local": "site: {elevation: survey.asc}\n" + UGV,
    "convoy": SITE + CONVOY,
    "patrol": SITE + UGV.replace("ugv", "lead") + NAMES + PATROL,
    "patrol_contract": "include: [patrol_contract]\n",
    "air": "site: {origin: {lat: 38.5, lon: -8.6}, generate: {size: [8 km, 8 km]}, resolution: 50 m}\n"
    "time_limit: 10 min\n",
}

SHORT_MISSION = f"""\
version: 1
site:
  origin: {{lat: {LAT}, lon: {LON}}}
  generate: {{size: [100 m, 100 m]}}
  layers: [surface: {{is: grass}}]
vehicles:
  ugv: {{{TRUCK}, route: [[0, 0], [20, 0]]}}
time_limit: 30 s
"""

STRAIGHT_STACK = """\
import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry

rclpy.init()
node = rclpy.create_node("my_stack")
commands = node.create_publisher(Twist, "/cmd_vel", 1)
node.create_subscription(Odometry, "/odom", lambda _: commands.publish(Twist(linear=Vector3(x=1.5))), 1)
rclpy.spin(node)
"""


def degrees(east, north):
    """Longitude and latitude, roughly."""
    return LON + east / (111_400 * math.cos(math.radians(LAT))), LAT + north / 111_200


def text(content):
    return lambda path: path.write_text(content)


def grid(path, value, corner=(-1000, -1000), cell=20):
    """An ASCII grid of 100 x 100 cells."""
    header = f"ncols 100\nnrows 100\nxllcorner {corner[0]}\nyllcorner {corner[1]}\ncellsize {cell}"
    np.savetxt(path, np.broadcast_to(value, (100, 100)), header=header, comments="", fmt="%g")


def raster(value, *options, crs=LOCAL_CRS, **placing):
    def write(path):
        grid("raster.asc", value, **placing)
        gdal("gdal_translate", "-a_srs", crs, *options, "raster.asc", path)

    return write


def vector(kind, points, **attributes):
    def write(path):
        line = [degrees(*point) for point in points]
        coordinates = {"Point": line[0], "LineString": line, "Polygon": [line]}[kind]
        shape = {"type": kind, "coordinates": coordinates}
        feature = {"type": "Feature", "properties": attributes, "geometry": shape}
        Path("features.json").write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
        # Otherwise a GeoPackage takes an attribute `id` for the number of the feature.
        options = ["-lco", "FID=fid"] if path.suffix == ".gpkg" else []
        gdal("ogr2ogr", *options, path, "features.json")

    return write


def waypoints_in_michigan_north(path):
    feed = "\n".join("{} {}".format(*degrees(*point)) for point in ROUTE)
    rows = gdal("gdaltransform", "-s_srs", "EPSG:4326", "-t_srs", "EPSG:6495", "-output_xy", feed=feed)
    path.write_text(json.dumps([{"x": x, "y": y} for x, y in np.loadtxt(rows.splitlines()).tolist()]))


def open_street_map(path):
    ways = [
        ({"building": "yes"}, [(x - 100, y) for x, y in FIELD]),
        ({"highway": "track"}, [(-50, -20), (50, -20)]),
        ({"landuse": "military"}, FIELD),
    ]
    points = list(dict.fromkeys(point for _, line in ways for point in line))
    lines = ['<node id="{}" lon="{}" lat="{}"/>'.format(n, *degrees(*at)) for n, at in enumerate(points, 1)]
    for number, (tags, line) in enumerate(ways, 1):
        content = [f'<nd ref="{points.index(point) + 1}"/>' for point in line]
        content += [f'<tag k="{key}" v="{value}"/>' for key, value in tags.items()]
        lines.append(f'<way id="{number}">{"".join(content)}</way>')
    path.write_text('<osm version="0.6">\n' + "\n".join(lines) + "\n</osm>\n")


# In UTM zone 16, a square of 400 m around the origin.
UTM_CORNERS = [(386_020 + east, 5_224_820 + north) for north in (-200, 200) for east in (-200, 200)]


def land_xml(path):
    points = "".join(f'<P id="{n}">{y} {x} 300</P>' for n, (x, y) in enumerate(UTM_CORNERS, 1))
    path.write_text(
        '<LandXML xmlns="http://www.landxml.org/schema/LandXML-1.2">'
        '<Units><Metric linearUnit="meter"/></Units><CoordinateSystem epsgCode="32616"/>'
        f'<Surfaces><Surface name="FG"><Definition surfType="TIN"><Pnts>{points}</Pnts>'
        "<Faces><F>1 2 3</F><F>2 4 3</F></Faces></Definition></Surface></Surfaces></LandXML>"
    )


def point_cloud(path):
    """LAS 1.2, with a ground return every 10 m. It is not compressed, whatever its name."""
    (west, south), (east, north) = UTM_CORNERS[0], UTM_CORNERS[-1]
    spots = [(x, y) for x in range(west, east + 1, 10) for y in range(south, north + 1, 10)]
    geo_keys = struct.pack("<12H", 1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32616)
    crs = struct.pack("<H16sHH32x", 0, b"LASF_Projection", 34735, len(geo_keys)) + geo_keys
    header = struct.pack("<4s20xBB68xHIIBHI20x", b"LASF", 1, 2, 227, 227 + len(crs), 1, 0, 20, len(spots))
    header += struct.pack("<12d", 1, 1, 1, 0, 0, 0, east, west, north, south, 300, 300)
    path.write_bytes(header + crs + b"".join(struct.pack("<iiiHBB4x", x, y, 300, 0, 9, 2) for x, y in spots))


def inside(name, write):
    def write_folder(folder):
        folder.mkdir()
        write(folder / name)

    return write_folder


ELEVATION = raster(300.5)
LINE = vector("LineString", ROUTE)
AREA = vector("Polygon", FIELD)
INPUTS = {
    "examples": lambda path: path.symlink_to(ROOT / "examples"),
    "target/": lambda path: path.symlink_to(ROOT / "target"),
    "my_stack.py": text(STRAIGHT_STACK),
    "my_truck.yaml": lambda path: path.write_text(
        (ROOT / "core/vehicles/models/skid_robot.yaml").read_text()
    ),
    # Missions and campaigns.
    "mission.yaml": text(SHORT_MISSION),
    "patrol.yaml": text(SHORT_MISSION),
    "soft.yaml": text(SHORT_MISSION.replace("surface: {is: grass}", "soil: {is: firm_sand}")),
    "seeds.yaml": text("version: 1\nmissions: [quadrotor_rings]\nseeds: 3\n"),
    "our_vehicles.yaml": text(f"version: 1\nvehicles:\n  escort: {{{TRUCK}, at: [-20, 0]}}\n"),
    # Heights.
    "dem.tif": ELEVATION,
    "county.tif": ELEVATION,
    "tiles/": inside("tile.tif", ELEVATION),
    "lidar/": inside("tile.laz", point_cloud),
    "design.xml": land_xml,
    "keweenaw_1m.tif": raster(300.5, corner=(-2500, -2500), cell=50),
    "survey.asc": lambda path: grid(path, 1000.5, corner=(4000, 9000)),
    # Routes and places.
    "ridge.kml": LINE,
    "patrol.kml": LINE,
    "return.kml": LINE,
    "plans.gpkg": vector("LineString", ROUTE, name="North loop"),
    "waypoints.yaml": waypoints_in_michigan_north,
    "poses.txt": text("".join(f"{time} {x} {y}\n" for time, (x, y) in enumerate(ROUTE))),
    "punkte.csv": text("Name,Nord,Ost\nTor,47.167,-88.504\nFurt,47.168,-88.504\n"),
    "places.csv": text("name,lat,lon\ngate,47.167,-88.504\nford,47.168,-88.504\nridge,47.168,-88.503\n"),
    "wells.gpkg": vector("Point", [(50, 50)], id=7),
    # Layers.
    "naip.tif": raster(120, "-ot", "Byte"),
    "landcover.tif": raster(71, "-ot", "Byte"),
    "canopy.tif": raster(np.pad([[12.0]], (40, 59))),
    "fire_risk.tif": raster(np.eye(100), crs="EPSG:4326", corner=(-8.7, 38.8), cell=0.004),
    "soils.shp": vector("Polygon", FIELD, MUSYM="JT"),
    "landuse.shp": vector("Polygon", FIELD, type="marsh"),
    "footprints.shp": vector("Polygon", FIELD, height=20),
    "roads.gpkg": vector("LineString", ROUTE, width=4),
    "wetland.geojson": AREA,
    "wetlands.gpkg": AREA,
    "yard.kml": AREA,
    "map.osm": open_street_map,
}


def write_inputs(examples):
    """Writes each file that the text of the examples names into the working folder."""
    for name, write in INPUTS.items():
        if name in examples:
            write(Path(name))
