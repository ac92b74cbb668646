"""A mission with every kind of mover, and the sockets of a run's peers, all on loopback."""

import signal
import socket
import threading
import time
from contextlib import contextmanager

import numpy as np
from hillside import transform
from product import TIMEOUT, finish, start

NAME = "Range <b>&amp; ]]>"
LAT, LON = -33.9, 151.2
WORLD = f"+proj=ortho +lat_0={LAT} +lon_0={LON} +ellps=WGS84"
MISSION = f"""\
version: 1
name: "{NAME}"
site:
  origin: {{lat: {LAT}, lon: {LON}}}
  generate: {{size: [6 km, 6 km], relief: 3 m}}
vehicles:
  ugv: {{model: fed_alpha, driver: waypoint, route: [[-80, 0], [0, 0], [0, 2000]], speed: 20 km/h}}
  plane:
    model: pioneer
    driver: waypoint
    route: [[1000, -300], [1000, 0], [-2500, 0]]
    altitude: 150 m
    airborne: true
    speed: 33 m/s
actors:
  walker: {{model: person, route: [[20, 20], [20, 90]], speed: 1.5 m/s}}
time_limit: 20 s
"""


def in_world(places):
    """Latitudes and longitudes in radians, as PROJ puts them on the world's plane."""
    return transform(np.degrees(places)[:, ::-1], "EPSG:4326", WORLD)


def on_earth(points):
    return np.radians(transform(points, WORLD, "EPSG:4326")[:, ::-1])


def open_port():
    port = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    port.bind(("127.0.0.1", 0))
    port.settimeout(TIMEOUT)
    return port


@contextmanager
def collecting():
    """Gives a port's number, and the list that fills with what comes there."""
    with open_port() as port:
        datagrams = []
        thread = threading.Thread(target=lambda: datagrams.extend(iter(lambda: port.recv(2000), b"")))
        thread.start()
        try:
            yield port.getsockname()[1], datagrams
        finally:
            port.sendto(b"", port.getsockname())
            thread.join()


@contextmanager
def listening(*arguments):
    """Gives a socket that is connected to a run's link, and a function that ends the run."""
    process = start("run", *arguments, "--set", "time_limit=10 h", "--no-html")
    try:
        line = next(line for line in process.stderr if line.startswith("Listening for"))
        host, number = line.split()[-1].split(":")
        assert host == "127.0.0.1"
        with open_port() as port:
            port.connect((host, int(number)))
            yield port, lambda: (process.send_signal(signal.SIGINT), finish(process))[1]
    finally:
        process.kill()


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
