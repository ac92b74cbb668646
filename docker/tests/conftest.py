import os
import shutil

import pytest
from compose import HERE, IMAGE, Assessment, docker


def pytest_addoption(parser):
    parser.addoption("--clouds", type=int, default=30, help="how many clouds must cross between containers")


@pytest.fixture(scope="session")
def counting_stack():
    """The settings that put counting_stack.py at the wheel on straight.yaml."""
    image = f"{IMAGE}-stack"
    docker("build", "--quiet", "--build-arg", f"FIELDTRIAL_IMAGE={IMAGE}", "--tag", image, HERE)
    yield {"STACK_IMAGE": image, "MISSION": "straight.yaml"}
    docker("rmi", image)


@pytest.fixture
def assessment(tmp_path):
    folder = tmp_path / "a team's folder"
    folder.mkdir()
    shutil.copy(HERE / "straight.yaml", folder)
    if os.getuid() == 0:
        os.chown(folder, 4321, 4322)
    assessment = Assessment(folder)
    yield assessment
    assessment.remove()
