"""`vehicle test` and `bench vehicle`, as a user runs them."""

from xml.etree import ElementTree

import pytest
from product import ROOT, fieldtrial

PROMISED = {
    "time_to_48_kmh": "s",
    "time_to_80_kmh": "s",
    "braking_from_48_kmh": "m",
    "braking_from_80_kmh": "m",
    "turning_diameter_cg": "m",
    "coast_speed_after_60_s": "km/h",
    "roll_gradient": "deg/g",
    "half_round_8in_16_kmh": "g",
}


@pytest.fixture
def robot(tmp_path):
    """Writes the skid-steered robot's file with one piece of text replaced."""

    def write(old, new):
        text = (ROOT / "core/vehicles/models/skid_robot.yaml").read_text()
        assert old in text
        path = tmp_path / "robot.yaml"
        path.write_text(text.replace(old, new))
        return path

    return write


def test_a_users_own_vehicle_is_measured_and_plotted(robot, tmp_path):
    name = "<script>Tom & Jerry</script>"
    path = robot("name: Skid-steered robot", f"name: {name}")
    result = fieldtrial("vehicle", "test", path, "--plots", tmp_path / "plots.svg")
    assert result.status == 0
    figures = {figure["name"]: figure for figure in result.json["tests"]}
    assert {name: figures[name]["unit"] for name in PROMISED} == PROMISED
    assert figures["time_to_48_kmh"]["value"] is None
    # 3000 rpm through 25 to 1 on wheels of 0.165 m is 7.46 km/h with no load.
    assert 7.2 < figures["top_speed"]["value"] < 7.46
    # It turns on the spot, within the corners of its tyres.
    corner = (0.26 + 0.165) ** 2 + (0.28 + 0.06) ** 2
    assert figures["turning_diameter_wall_to_wall"]["value"] == pytest.approx(2 * corner**0.5, rel=0.01)

    sheet = ElementTree.parse(tmp_path / "plots.svg")
    texts = [text.text.strip() for text in sheet.iter("{http://www.w3.org/2000/svg}text")]
    assert {name, "Acceleration", "Half-round", "Drawbar pull"} <= set(texts)


def test_a_faulty_file_is_refused_with_its_line(robot):
    result = fieldtrial("vehicle", "test", robot("mass: 58 kg", "mass: 58 m"))
    assert result.status == 2
    assert "robot.yaml:6: " in result.messages and "is a length, not a mass" in result.messages


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["fed_alfa"], "did you mean `fed_alpha`?"),
        (["fed_alpha", "--plots", "a.png"], "end the name in .svg"),
    ],
)
def test_bad_arguments_are_refused(arguments, advice):
    result = fieldtrial("vehicle", "test", *arguments)
    assert result.status == 2 and advice in result.messages


@pytest.mark.long
def test_the_benchmark_drives_the_manoeuvre_that_it_claims_to():
    measured = fieldtrial("bench", "vehicle").json
    rigid, soil = measured["rigid"], measured["soil"]
    # Project Chrono's model, which has no rolling resistance, covers 203 m and rolls by 3.9 degrees.
    assert rigid["distance_m"] == pytest.approx(203, rel=0.05)
    assert rigid["peak_roll_deg"] == pytest.approx(3.9, rel=0.1)
    assert soil["distance_m"] < 0.9 * rigid["distance_m"] and soil["sinkage_m"] > 0.02
    assert rigid["sim_s_per_cpu_s"] > 0 and soil["sim_s_per_cpu_s"] > 0
