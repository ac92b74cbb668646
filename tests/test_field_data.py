"""Real files from other people's tools, against values that GDAL and PROJ gave for them.

Their licences keep them out of this repository, so these tests run only where the folder is.
"""

import json

import pytest
from product import ROOT, fieldtrial

FOLDER = ROOT.parent / "shared/field_data"
if not FOLDER.is_dir():
    pytest.skip(f"there is no {FOLDER}", allow_module_level=True)
SETS = {name: json.loads((FOLDER / name / "expected.json").read_text()) for name in ["", "second_set/"]}

# What these files do not say, and their user would.
FLAGS = {
    "sites/delft": ["--crs", "EPSG:28992"],
    "sites/krc": ["--crs", "EPSG:6495"],
    "second_set/routes/krc": ["--crs", "EPSG:6495"],
    "elevation/muncie": ["--vertical-unit", "us-ft"],
}
FOOT = 0.3048


def look(command, name, *arguments):
    flags = next((flags for start, flags in FLAGS.items() if name.startswith(start)), [])
    result = fieldtrial(*command.split(), FOLDER / name, *flags, *arguments)
    assert result.status == 0, result.messages
    return result.json


def each(section, parts):
    """Every file of a section, or each of its parts with the flag that chooses it."""
    return [
        pytest.param(folder + name, part, ["--name", part["name"]] if parts in file else [], id=name)
        for folder, expected in SETS.items()
        for name, file in expected[section].items()
        for part in file.get(parts, [file])
    ]


@pytest.mark.parametrize(("name", "expected", "choice"), each("elevation", "surfaces"))
def test_an_elevation_file_is_described(name, expected, choice):
    summary = look("terrain info", name, *choice)
    assert summary["ground_size_m"] == pytest.approx(expected["ground_size_m"], abs=0.06, rel=1e-5)
    [file] = summary["files"]
    for key in expected.keys() & {"min_m", "max_m"}:
        assert file[key] == pytest.approx(expected[key], abs=1e-3)
    for key in expected.keys() & {"kind", "crs", "cells", "nodata_cells", "points", "ground_points", "faces"}:
        assert file[key] == expected[key]


@pytest.mark.parametrize(("name", "expected", "choice"), each("elevation", "surfaces"))
def test_the_ground_has_the_files_heights(name, expected, choice):
    for sample in expected["samples"]:
        if "east_m" in sample:
            places = [["--x", sample["east_m"] / FOOT, "--y", sample["north_m"] / FOOT]]
        else:
            places = [["--x", sample["x"], "--y", sample["y"]]]
        if "lat" in sample:
            places.append(["--lat", sample["lat"], "--lon", sample["lon"]])
        for place in places:
            elevation = look("terrain sample", name, *choice, *place)["elevation_m"]
            assert elevation == pytest.approx(sample["elevation_m"], abs=0.01), place


@pytest.mark.parametrize(("name", "expected", "choice"), each("routes", "all_lines"))
def test_a_route_has_its_points(name, expected, choice):
    route = look("route info", name, *choice)
    assert route["point_count"] == expected["point_count"]
    assert route["length_m"] == pytest.approx(expected["length_m"], abs=0.01)
    for end in ["first_point", "last_point"]:
        assert route[end] == pytest.approx(expected[end], abs=1e-8)


@pytest.mark.parametrize(("name", "expected", "_"), each("vectors", "all"))
def test_a_vector_file_has_its_features(name, expected, _):
    layers = {layer["name"]: layer["features"] for layer in look("layer info", name)["layers"]}
    assert layers == {name: layer["features"] for name, layer in expected.items()}
