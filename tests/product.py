"""Runs the built `fieldtrial` as a user would."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
FIELDTRIAL = ROOT / "target/release/fieldtrial"
# Only so that a hang ends the test; nothing is meant to take this long.
TIMEOUT = 900
# A run's page and its LiDAR and camera cost more than the rest of it. This leaves them out.
ODOMETRY_ONLY = ("--no-html", "--set", "vehicles.ugv.sensors=[odometry]")


@dataclass
class Result:
    status: int
    json: dict
    messages: str

    def metric(self, name):
        return next(metric["value"] for metric in self.json["metrics"] if metric["name"] == name)


def start(*arguments, program=FIELDTRIAL, **options):
    command = [program, "--json", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def finish(process):
    try:
        output, messages = process.communicate(timeout=TIMEOUT)
    finally:
        process.kill()
    assert output, messages
    return Result(process.returncode, json.loads(output), messages)


def fieldtrial(*arguments, **options):
    return finish(start(*arguments, **options))


def gdal(*command, feed=None):
    return subprocess.run(
        list(map(str, command)), input=feed, capture_output=True, text=True, check=True
    ).stdout


def true_length(route):
    """Of the line in a file, on the ellipsoid, as SpatiaLite measures it."""
    query = (
        "-dialect",
        "sqlite",
        "-sql",
        "SELECT GeodesicLength(SetSRID(geometry, 4326)) AS length FROM routes",
    )
    return float(gdal("ogrinfo", "-q", *query, route).split("=")[-1])
