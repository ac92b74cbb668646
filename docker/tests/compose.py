"""Runs the shipped compose file as a team would."""

import json
import os
import shlex
import subprocess
import time
import uuid
from pathlib import Path

HERE = Path(__file__).parent
# docker/test sets both.
IMAGE = os.environ["FIELDTRIAL_IMAGE"]
COMPOSE = shlex.split(os.environ["COMPOSE"])
# Only so that a hang ends the test; nothing is meant to take this long.
TIMEOUT = 600


def docker(*arguments):
    return subprocess.check_output(["docker", *map(str, arguments)], text=True, timeout=TIMEOUT)


class Assessment:
    """One project of Compose, with a folder and a network of its own."""

    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results"
        self.name = f"{IMAGE}-{uuid.uuid4().hex[:8]}"
        self.command = [*COMPOSE, "--project-name", self.name, "--file", HERE.parent / "compose.yaml"]
        self.environment = {
            key: value for key, value in os.environ.items() if key.startswith(("PATH", "HOME", "DOCKER_"))
        }
        self.process = None

    def start(self, **settings):
        self.environment |= {"FIELDTRIAL_IMAGE": IMAGE, "MISSION_DIR": str(self.folder), **settings}
        self.process = subprocess.Popen(
            [*self.command, "up", "--exit-code-from", "sim"], env=self.environment
        )

    def status(self):
        return self.process.wait(TIMEOUT)

    def report(self):
        return json.loads((self.results / "report.json").read_text())

    def compose(self, *arguments):
        return subprocess.check_output([*self.command, *arguments], env=self.environment, text=True)

    def container(self, service):
        return self.compose("ps", "--all", "--quiet", service).strip()

    def wait_until_under_way(self):
        deadline = time.monotonic() + TIMEOUT
        while "under way" not in self.compose("logs", "stack"):
            assert self.process.poll() is None and time.monotonic() < deadline
            time.sleep(0.5)

    def remove(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            print(self.compose("logs", "--tail", "20", "stack"))
            self.compose("down", "--volumes", "--timeout", "1")
