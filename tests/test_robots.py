"""A user's own robot, from its xacro file or its data sheet, as a user runs it."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from product import ROOT, fieldtrial
from rosbags.highlevel import AnyReader

ROVER = ROOT / "examples/rover/rover.urdf.xacro"
WARTHOG = """\
version: 1
mass: 280 kg
size: 1.52 x 1.38 m
wheelbase: 0.914 m
track: 1.136 m
wheel_radius: 0.305 m
top_speed: 18 km/h
steering: skid
"""
# A triangle of 0.9 x 0.3 x 0.5 m, in millimetres.
MAST = """\
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.001"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="sail"><mesh>
<source id="corners"><float_array id="numbers" count="9">-400 0 0 500 0 0 0 300 500</float_array>
<technique_common><accessor source="#numbers" count="3" stride="3"/></technique_common></source>
<vertices id="vertices"><input semantic="POSITION" source="#corners"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#vertices" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene">
<node id="<STL_BINARY>"><translate>0 0 100</translate><instance_geometry url="#sail"/></node>
</visual_scene></library_visual_scenes></COLLADA>
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_mission(model, **vehicle):
    ugv = {"model": model, "driver": "waypoint", "route": [[0, 0], [6, 1]], "speed": 1} | vehicle
    site = {"origin": {"lat": 47, "lon": -88}, "generate": {"size": [60, 60]}}
    Path("mission.yaml").write_text(
        json.dumps({"version": 1, "site": site, "vehicles": {"ugv": ugv}, "time_limit": 20})
    )
    return "mission.yaml"


def rover_with(text):
    Path("robot.xacro").write_text(ROVER.read_text().replace("</robot>", f"{text}</robot>"))
    return "robot.xacro"


def test_info_reads_a_xacro_file_with_its_arguments_and_draws_it():
    result = fieldtrial(
        "vehicle", "info", ROVER, "--xacro-arg", "steering:=ackermann", "--out", "rover.svg", env={"PATH": ""}
    )
    figures = {"mass_kg": 24, "wheelbase_m": 0.4, "track_m": 0.5, "wheel_radius_m": 0.12}
    assert {key: result.json[key] for key in figures} == pytest.approx(figures, rel=1e-4)
    assert result.json["steering"] == "ackermann"
    assert [(it["frame"], it["topics"]) for it in result.json["sensors"]] == [("laser", ["/front/scan"])]
    labels = [text.text for text in ElementTree.parse("rover.svg").iter("{http://www.w3.org/2000/svg}text")]
    assert labels.count("front_laser") == 3


def test_a_misspelt_argument_of_a_xacro_file_is_refused():
    result = fieldtrial("vehicle", "info", ROVER, "--xacro-arg", "stering:=ackermann")
    assert (
        result.status == 2
        and "no argument `stering`; its arguments are: ros2_control, steering" in result.messages
    )


def test_a_sensor_of_the_urdf_can_be_left_out():
    def info(name):
        Path("blind.yaml").write_text(f"version: 1\nbase: {{file: {ROVER}, without: [{name}]}}\n")
        return fieldtrial("vehicle", "info", "blind.yaml", "--trust")

    assert info("front_laser").json["sensors"] == []
    assert "did you mean `front_laser`" in info("front_lazer").messages


def test_a_mission_runs_no_xacro_unless_it_is_trusted():
    marker = Path("marker.yaml")
    model = rover_with(
        f'<xacro:property name="it" value="${{xacro.load_yaml(\'{marker}\')}}" lazy_eval="false"/>'
    )
    Path("changed.yaml").write_text(f"version: 1\nbase: {model}\n")
    for command in (
        ("run", write_mission(model)),
        ("check", "mission.yaml", "--set", "vehicles.ugv.model=changed.yaml"),
        ("vehicle", "info", "changed.yaml"),
    ):
        result = fieldtrial(*command)
        assert result.status == 2 and "--trust" in result.messages and marker.name not in result.messages
    # Only now is the expression evaluated, which looks for that file.
    assert marker.name in fieldtrial("check", "mission.yaml", "--trust").messages


def test_a_run_keeps_its_expanded_robot_and_its_meshes():
    Path("elsewhere/sails").mkdir(parents=True)
    Path("elsewhere/sails/mast.dae").write_text(MAST)
    model = rover_with(
        '<link name="mast"><collision><geometry><mesh filename="package://sails/mast.dae"/></geometry></collision>'
        '</link><joint name="foot" type="fixed"><parent link="base_link"/><child link="mast"/></joint>'
    )
    info = fieldtrial("vehicle", "info", model, "--package-path", "elsewhere").json
    assert info["size_m"] == pytest.approx([0.9, 0.59, 0.6 + 0.17], abs=0.005)
    assert info["base_link_height_m"] == pytest.approx(0.17, abs=1e-5)

    run = fieldtrial(
        "run", write_mission(model), "--trust", "--package-path=elsewhere", "--out=run", "--no-html"
    )
    assert run.status == 0 and any("estimates" in warning for warning in run.json["warnings"])
    shutil.rmtree("elsewhere")
    Path(model).unlink()
    assert fieldtrial("replay", "run").json["digest"] == run.json["digest"]


def test_a_campaign_hands_its_trust_to_its_runs():
    write_mission(str(ROVER))
    Path("seeds.yaml").write_text("version: 1\nmissions: [mission.yaml]\nseeds: 2\n")
    assert fieldtrial("campaign", "seeds.yaml", "--out", "refused").status == 2
    assert fieldtrial("campaign", "seeds.yaml", "--out", "trusted", "--trust").status == 0


def test_a_warthog_from_eight_lines_reaches_its_top_speed():
    Path("warthog.yaml").write_text(WARTHOG)
    result = fieldtrial("vehicle", "test", "warthog.yaml")
    figures = {figure["name"]: figure["value"] for figure in result.json["tests"]}
    assert result.status == 0 and figures["top_speed"] == pytest.approx(18, rel=0.05)


def clouds(sensor):
    """Each as an array with the fields that its message declares, and with its stamp."""
    mission = write_mission("jackal", sensors=[sensor])
    fieldtrial(
        "run", mission, "--out=run", "--overwrite", "--no-html", "--record-sensors", "--set=time_limit=1"
    )
    kinds = {2: "u1", 4: "<u2", 6: "<u4", 7: "<f4", 8: "<f8"}
    with AnyReader([Path("run/record.mcap")]) as reader:
        topics = [it for it in reader.connections if it.topic == "/ugv/lidar/points"]
        for topic, _, data in reader.messages(topics):
            cloud = reader.deserialize(data, topic.msgtype)
            fields = {it.name: (kinds[it.datatype], it.offset) for it in cloud.fields}
            names, (formats, offsets) = list(fields), zip(*fields.values(), strict=True)
            kind = np.dtype(
                {"names": names, "formats": formats, "offsets": offsets, "itemsize": cloud.point_step}
            )
            stamp = cloud.header.stamp.sec * 10**9 + cloud.header.stamp.nanosec
            yield cloud.data.view(kind).reshape(cloud.height, cloud.width), stamp


def ranges(points):
    return np.sqrt(points["x"] ** 2 + points["y"] ** 2 + points["z"] ** 2)


def test_each_drivers_layout_holds_the_same_points():
    (plain, _), (velodyne, _), (ouster, _) = (
        next(clouds({"lidar": {"layout": layout}})) for layout in (None, "velodyne", "ouster")
    )
    assert (velodyne.itemsize, ouster.itemsize, ouster.shape) == (22, 48, (16, 1800))
    assert all((plain[name] == velodyne[name]).all() for name in plain.dtype.names)
    seen = ouster.T[:, ::-1][np.isfinite(ouster.T[:, ::-1]["x"])]
    assert (seen["x"] == plain["x"]).all() and (15 - seen["ring"] == plain["ring"]).all()
    assert seen["range"] == pytest.approx(1000 * ranges(plain)[0], abs=0.6)
    assert seen["t"] == pytest.approx(1e9 * plain["time"][0], abs=20)


def test_a_mid_360_fills_its_view_as_time_goes_by():
    turns = list(clouds({"livox_mid360": {"mount": {"roll": "180 deg", "z": 1}}}))
    cells = []
    for points, stamp in turns:
        assert points.itemsize == 26 and points["line"].max() == 3
        assert 0 <= points["timestamp"].min() - stamp < points["timestamp"].max() - stamp < 1e8
        elevation = np.degrees(np.arcsin(points["z"] / ranges(points)))
        assert 51 < elevation.max() < 52.01
        azimuth = np.degrees(np.arctan2(points["y"], points["x"]))
        cells.append(set(zip((azimuth // 0.3).flat, (elevation // 0.3).flat, strict=True)))
    assert len(set.union(*cells[:5])) > 3.5 * len(cells[0])
