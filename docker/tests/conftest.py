import os
import shutil

import pytest
from compose import HERE, IMAGE, Assessment


def pytest_addoption(parser):
    parser.addoption("--clouds", type=int, help="how many clouds must cross between containers, in real time")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("long"))


@pytest.fixture
def counting_stack():
    """The settings that put counting_stack.py in control on straight.yaml. docker/test builds its image."""
    return {"STACK_IMAGE": f"{IMAGE}-stack", "MISSION": "straight.yaml"}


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
