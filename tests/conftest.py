import pytest
from hillside import write_site


@pytest.fixture
def mission(tmp_path, monkeypatch):
    """A short mission from a GeoTIFF and a KML, in a working folder of its own."""
    monkeypatch.chdir(tmp_path)
    return write_site(tmp_path)
