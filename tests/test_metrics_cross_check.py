"""shapely works out deviation, zone entries and clearance from the record, and the report agrees."""

import itertools
import json
import math
import random

import numpy as np
import pytest
from messages import quaternion, recorded, rotate, xyz
from product import fieldtrial
from shapely import LineString, MultiPoint, Point, affinity, box, unary_union

# The FED-Alpha's hull from end to end, and its tyres from side to side.
BODY = box(-2.4, -1.144, 2.4, 1.144)
# A container with its ribs.
CONTAINER = box(-3.03, -1.22, 3.03, 1.22)


def winding_route(rng):
    points, yaw = [(-90.0, 0.0)], 0.0
    for _ in range(5):
        points.append((points[-1][0] + 35 * math.cos(yaw), points[-1][1] + 35 * math.sin(yaw)))
        yaw = rng.uniform(-0.6, 0.6)
    return LineString(points)


def beside(route, station, left):
    """A point to the left of the route, and the route's direction there."""
    here, ahead = (np.array(route.interpolate(at).coords[0]) for at in (station, station + 0.01))
    east, north = (ahead - here) / 0.01
    return (here + left * np.array([-north, east])).tolist(), math.atan2(north, east)


def placed(shape, position, yaw):
    return affinity.translate(affinity.rotate(shape, yaw, (0, 0), use_radians=True), *position)


def poses(folder):
    for message in recorded(folder)["/truth/ugv"]:
        pose = message.pose.pose
        forward = rotate(np.array(quaternion(pose.orientation)), np.array([1.0, 0.0, 0.0]))
        yield tuple(xyz(pose.position)[:2]), math.atan2(forward[1], forward[0])


@pytest.mark.parametrize("seed", range(4))
def test_shapely_agrees_with_the_report(tmp_path, seed):
    rng = random.Random(seed)
    route = winding_route(rng)
    zones = [
        Point(beside(route, station, rng.uniform(-2.5, 2.5))[0]).buffer(rng.uniform(0.05, 1), 2)
        for station in range(15, 160, 12)
    ]
    place, yaw = beside(route, 87, rng.choice([-1, 1]) * rng.uniform(4, 4.6))
    mission = {
        "version": 1,
        "site": {
            "origin": {"lat": 47, "lon": 8},
            "generate": {"size": [300, 300]},
            "layers": [{"no_go": {"from": {"polygon": list(zone.exterior.coords)}}} for zone in zones],
        },
        "vehicles": {
            "ugv": {"model": "fed_alpha", "driver": "waypoint", "speed": 7, "route": list(route.coords)}
        },
        "actors": {"box": {"model": "container", "at": place, "heading": f"{90 - math.degrees(yaw)} deg"}},
        "events": [
            {
                "when": {"time": 0},
                "do": [{"fault": {"vehicle": "ugv", "in": "localisation", "bias": {"y": 0.8}}}],
            }
        ],
        "criteria": [{"metric": "clearance_min"}],
        "time_limit": 60,
    }
    (tmp_path / "mission.yaml").write_text(json.dumps(mission))
    result = fieldtrial("run", tmp_path / "mission.yaml", "--out", tmp_path / "run", "--no-html")
    assert result.metric("route_completed") and result.metric("collisions") == 0

    positions, yaws = zip(*poses(tmp_path / "run"), strict=True)
    off_route = np.array([route.distance(Point(position)) for position in positions])
    steps = np.linalg.norm(np.diff(positions, axis=0), axis=1)
    mean = np.average((off_route[1:] + off_route[:-1]) / 2, weights=steps)
    assert result.metric("route_deviation_mean") == pytest.approx(mean, abs=0.005) and mean > 0.5
    assert result.metric("route_deviation_max") == pytest.approx(off_route.max(), abs=0.005)

    bodies = [placed(BODY, position, yaw) for position, yaw in zip(positions, yaws, strict=True)]
    swept = [
        MultiPoint([*a.exterior.coords, *b.exterior.coords]).convex_hull
        for a, b in itertools.pairwise(bodies)
    ]
    forbidden = unary_union(zones)
    entries = sum(is_inside for is_inside, _ in itertools.groupby(map(forbidden.intersects, swept)))
    assert result.metric("no_go_entries") == entries and 0 < entries < len(zones)

    container = placed(CONTAINER, place, yaw)
    assert result.metric("clearance_min") == pytest.approx(min(map(container.distance, swept)), abs=0.05)
