"""A campaign gates a commit, by the very files and commands of docs/guides/ci.md."""

import os
import re
import shlex
import subprocess

import pytest
from compose import COMPOSE, HERE, IMAGE, TIMEOUT, docker
from junitparser import JUnitXml

ROOT = HERE.parent.parent
STACK_IMAGE = f"{IMAGE}-gated"


def block(language):
    section = (ROOT / "docs/guides/ci.md").read_text().split("## A campaign")[1]
    return re.search(rf"^```{language}\n(.*?)^```", section, re.MULTILINE | re.DOTALL)[1]


@pytest.fixture
def repository(assessment):
    folder = assessment.folder
    (folder / "fieldtrial").symlink_to(ROOT)
    (folder / "Dockerfile").write_text(block("dockerfile").replace("fieldtrial", IMAGE))
    (folder / "campaign.yaml").write_text(block("yaml"))
    mission = (HERE / "straight.yaml").read_text().replace("x: 400", "x: 6").replace("3 min", "4 s")
    (folder / "mission.yaml").write_text(mission)
    yield folder
    docker("rmi", "--force", STACK_IMAGE)


def gate(repository, stack):
    """The exit status, the number of JUnit's failures, and the page."""
    (repository / "my_stack.py").write_text(stack)
    # docker/test has built the simulator's image, under another name.
    script = re.sub("^docker compose build.*", "", block("sh"), flags=re.MULTILINE)
    script = script.replace("docker compose", shlex.join(COMPOSE)).replace("my-stack", STACK_IMAGE)
    settings = {"COMPOSE_PROJECT_NAME": STACK_IMAGE, "CAMPAIGN_FLAGS": "--set seeds=2 --workers 2"}
    job = subprocess.run(["sh", "-ec", script], cwd=repository, env=os.environ | settings, timeout=TIMEOUT)
    results = repository / "results/campaign"
    assert {file.stat().st_uid for file in results.rglob("*")} == {repository.stat().st_uid}
    failures = JUnitXml.fromfile(str(results / "report.junit.xml")).failures
    return job.returncode, failures, (results / "report.html").read_text()


@pytest.mark.long
def test_a_good_stack_passes_and_the_next_commits_worse_one_fails(repository):
    good = (HERE / "counting_stack.py").read_text()
    status, failures, page = gate(repository, good)
    assert (status, failures) == (0, 0) and "<title>PASS" in page
    status, failures, page = gate(repository, good.replace("x=3.0", "x=0.3"))
    assert (status, failures) == (1, 3) and "<title>FAIL" in page
