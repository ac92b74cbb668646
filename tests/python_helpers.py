"""Small missions and stacks for the tests of the Python package."""

import math
import subprocess
import sys
from pathlib import Path

from product import TIMEOUT

# The command that the wheel has brought.
COMMAND = Path(sys.executable).with_name("fieldtrial")


def field(sensors=("odometry",), driver="ros", **keys):
    """20 m straight to the east, on level ground."""
    vehicle = {"model": "husky", "driver": driver, "sensors": list(sensors), "speed": 1, "reach": 1}
    site = {"origin": {"lat": 47, "lon": 8}, "generate": {"size": [120, 120]}}
    return {
        "version": 1,
        "site": site,
        "vehicles": {"ugv": vehicle | {"route": [[0, 0], [20, 0]]}},
        "time_limit": 40,
    } | keys


def write_world(path, shapes):
    """Each shape is a pose and the geometry in SDF."""
    models = [
        f"<model name='m{index}'><static>1</static><pose>{pose}</pose>"
        f"<link name='l'><collision name='c'><geometry>{geometry}</geometry></collision></link></model>"
        for index, (pose, geometry) in enumerate(shapes)
    ]
    path.write_text(f"<sdf version='1.6'><world name='w'>{''.join(models)}</world></sdf>")
    return path


def wall(folder, x):
    """A site with a wall across the route, whose near side is at x."""
    return write_world(
        folder / f"wall_{x}.world", [(f"{x + 0.5} 0 2 0 0 0", "<box><size>1 30 4</size></box>")]
    )


def steer_to_goal(robot):
    own, (x, y, _) = robot.odometry(), robot.array("goal")
    robot.drive(1.0, 2 * math.sin(math.atan2(y - own.y, x - own.x) - own.yaw))


def python(script, *arguments):
    command = [
        sys.executable,
        *(["-c", script] if isinstance(script, str) else [script]),
        *map(str, arguments),
    ]
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)
