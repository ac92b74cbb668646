"""A console in a folder of its own, and a client that is no browser."""

import http.client
import json
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from product import TIMEOUT, start

MARKUP = "<img src=x onerror=alert(1)>&amp;"
MISSION = f"""\
# Planned for the spring trials.
version: 1
name: "{MARKUP}"
site:
  origin: {{lat: 47.167, lon: -88.504}}
  generate: {{size: [300 m, 240 m], relief: 3 m}}
places:
  "{MARKUP}": [0, 40]   # the lookout
vehicles:
  ugv:
    model: fed_alpha
    driver: waypoint
    sensors: [odometry]
    route: [[-80, 0], [80, 0]]  # to be replaced
    speed: 20 km/h
events:
  - {{name: "{MARKUP}", when: {{time: 9 min}}, do: [speed: {{vehicles: ugv, to: 30 km/h}}]}}
time_limit: 10 min
"""


class Client:
    def __init__(self, process):
        self.process = process
        self.url = json.loads("".join(process.stdout.readline() for _ in range(3)))["url"]
        self.port = urlsplit(self.url).port

    def send(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        connection.request(method, path, body, {"Content-Type": "application/json", **headers})
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers

    def ask(self, route, question=None):
        _, text, _ = self.send("POST", f"/api/{route}", json.dumps(question or {}))
        return json.loads(text)

    def wait_for(self, condition):
        deadline = time.monotonic() + TIMEOUT
        while not condition(news := self.ask("news", {"number": 0, "time": 0, "moments": 0, "notes": 0})):
            assert time.monotonic() < deadline, news
            time.sleep(0.05)
        return news


@contextmanager
def console(folder, *flags, listen="0"):
    process = start("console", "--listen", listen, *flags, cwd=folder)
    try:
        yield Client(process)
    finally:
        process.kill()
        process.communicate()
