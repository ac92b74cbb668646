import os
import shutil

import pytest
from hillside import write_site

# For the stacks that the tests start: numpy's idle threads would spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_modifyitems(items):
    """Keeps the tests that share a module's fixture on one worker, and puts long tests first."""
    for item in items:
        fixtures = item._fixtureinfo.name2fixturedefs.values()
        if any(definitions[-1].scope == "module" for definitions in fixtures):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    items.sort(key=lambda item: not item.get_closest_marker("long"))


@pytest.fixture(scope="session")
def hillside_folder(tmp_path_factory):
    return write_site(tmp_path_factory.mktemp("hillside")).parent


@pytest.fixture
def mission(hillside_folder, tmp_path, monkeypatch):
    """A short mission from a GeoTIFF and a KML, in a working folder of its own."""
    monkeypatch.chdir(tmp_path)
    for file in hillside_folder.iterdir():
        shutil.copy(file, tmp_path)
    return tmp_path / "mission.yaml"
