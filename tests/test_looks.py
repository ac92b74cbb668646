"""What a detailed camera frame shows: textures, leaves, and ground that OpenCV can track."""

import base64
import json
import runpy
import shutil

import cv2
import numpy as np
import pytest
from product import ROOT
from product import fieldtrial as command

import fieldtrial

# As the camera sees them on the board: top left, top right, bottom left, bottom right.
COLOURS = np.array([[230, 20, 20], [20, 230, 20], [20, 20, 230], [230, 230, 20]], np.uint8)
# With y up and z forward, seen from behind: bottom left, bottom right, top right, top left.
CORNERS = np.array([[2, 0, 0], [-2, 0, 0], [-2, 4, 0], [2, 4, 0]], "<f4")
UP_FROM_BOTTOM = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], "<f4")


def write_picture(file):
    cv2.imwrite(str(file), COLOURS.reshape(2, 2, 3).repeat(32, 0).repeat(32, 1)[..., ::-1])


def spaced(numbers):
    return " ".join(map(str, np.ravel(numbers)))


def obj(folder):
    write_picture(folder / "the board.jpg")
    (folder / "board.mtl").write_text("newmtl paint\nKd 0 0 0\nmap_Kd -s 1 1 1 C:\\art\\the board.jpg\n")
    lines = [f"v {spaced(it)}" for it in CORNERS] + [f"vt {spaced(it)}" for it in UP_FROM_BOTTOM[::-1]]
    (folder / "board.obj").write_text(
        "\n".join(["mtllib board.mtl", *lines, "usemtl paint", "f 1/4 2/3 3/2 4/1"])
    )
    return "board.obj"


def gltf(folder):
    write_picture(folder / "board.png")
    picture = (folder / "board.png").read_bytes()
    (folder / "board.png").unlink()
    data = CORNERS.tobytes() + (UP_FROM_BOTTOM * [1, -1] + [0, 1]).astype("<f4").tobytes() + picture
    accessor = {"componentType": 5126, "count": 4}
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 6, "material": 0}
    views = [(0, 48), (48, 32), (80, len(picture))]
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"bufferView": 2, "mimeType": "image/png"}],
        "accessors": [
            {**accessor, "bufferView": 0, "type": "VEC3", "min": [-2, 0, 0], "max": [2, 4, 0]},
            {**accessor, "bufferView": 1, "type": "VEC2"},
        ],
        "bufferViews": [{"buffer": 0, "byteOffset": start, "byteLength": size} for start, size in views],
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
    }
    (folder / "board.gltf").write_text(json.dumps(document))
    return "board.gltf"


def collada(folder):
    write_picture(folder / "the board.png")
    (folder / "board.dae").write_text(f"""<COLLADA version="1.4.1">
<library_images><image id="picture"><init_from>the%20board.png</init_from></image></library_images>
<library_effects><effect id="effect"><profile_COMMON>
<newparam sid="surface"><surface type="2D"><init_from>picture</init_from></surface></newparam>
<newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
<technique><lambert><diffuse><texture texture="sampler" texcoord="uv"/></diffuse></lambert></technique>
</profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#effect"/></material></library_materials>
<library_geometries><geometry id="board"><mesh>
<source id="points"><float_array>{spaced(CORNERS)}</float_array></source>
<source id="places"><float_array>{spaced(UP_FROM_BOTTOM[::-1])}</float_array></source>
<vertices id="corners"><input semantic="POSITION" source="#points"/></vertices>
<polylist material="paint"><input semantic="VERTEX" source="#corners" offset="0"/>
<input semantic="TEXCOORD" source="#places" offset="0" set="0"/>
<input semantic="TEXCOORD" source="#places" offset="1" set="1"/>
<vcount>4</vcount><p>0 3 1 2 2 1 3 0</p></polylist>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene><node><instance_geometry url="#board">
<bind_material><technique_common><instance_material symbol="paint" target="#paint">
<bind_vertex_input semantic="uv" input_semantic="TEXCOORD" input_set="1"/>
</instance_material></technique_common></bind_material></instance_geometry></node></visual_scene>
</library_visual_scenes></COLLADA>""")
    return "board.dae"


def write_mission(folder, model, layers=(), **camera):
    camera = {"width": 160, "height": 160, "mount": {"x": 3, "z": 2}, **camera}
    vehicle = {"model": "fed_alpha", "driver": "waypoint", "route": [[-7, 0], [30, 0]], "speed": 1}
    mission = {
        "version": 1,
        "site": {
            "origin": {"lat": 47, "lon": 8},
            "generate": {"size": [90, 90], "relief": 0},
            "layers": layers,
        },
        "vehicles": {"ugv": {**vehicle, "sensors": [{"camera": camera}]}},
        "actors": {"thing": {"model": model, "at": [0, 0], "heading": "90 deg"}},
        "time_limit": 0.2,
    }
    (folder / "mission.yaml").write_text(json.dumps(mission))
    return folder / "mission.yaml"


def quarters(picture):
    """Which channels are bright in each quarter of the board, which fills half of the view."""
    rows, columns = picture.shape[:2]
    spots = [
        picture[rows // 2 + y * columns // 8, columns // 2 + x * columns // 8]
        for y in (-1, 1)
        for x in (-1, 1)
    ]
    return [(spot > 0.6 * spot.max()).tolist() for spot in spots]


@pytest.mark.parametrize("write_mesh", [obj, gltf, collada])
def test_a_texture_is_the_right_way_up_in_the_camera_and_in_the_viewer_without_its_files(
    write_mesh, tmp_path
):
    (folder := tmp_path / "files").mkdir()
    model, expected = write_mesh(folder), (COLOURS > 100).tolist()
    assert quarters(fieldtrial.Simulation(write_mission(folder, model)).array("camera/image_raw")) == expected
    plain = fieldtrial.Simulation(write_mission(folder, model, look="plain")).array("camera/image_raw")
    assert quarters(plain) != expected

    result = command("run", write_mission(folder, model), "--out", tmp_path / "run", "--no-html")
    shutil.rmtree(folder)
    assert result.json["warnings"] == [] and command("replay", tmp_path / "run").json == result.json
    view = ("--screenshot", tmp_path / "view.png", "--camera", "on-board", "--size", "640x640", "--at", 0)
    assert command("view", tmp_path / "run", *view).status == 0
    assert quarters(cv2.imread(str(tmp_path / "view.png"))[..., ::-1]) == expected


@pytest.mark.parametrize("content", [None, b"", b"\xff\xd8\xff\xe0 cut short"])
def test_a_texture_that_cannot_be_read_is_named_and_the_shape_is_kept(tmp_path, content):
    model, picture = obj(tmp_path), tmp_path / "the board.jpg"
    picture.unlink() if content is None else picture.write_bytes(content)
    result = command("check", write_mission(tmp_path, model))
    assert (
        result.status == 0 and "without its texture" in result.messages and "the board.jpg" in result.messages
    )


@pytest.mark.parametrize("model", ["broadleaf", "conifer"])
def test_the_sky_shows_through_a_crown_and_depth_agrees_with_the_labels(tmp_path, model):
    trees = [{"trees": {"from": {"points": [[10, 0]]}, "model": model, "height": 12}}]
    shown = {}
    for look in ("plain", "detailed"):
        mission = write_mission(
            tmp_path, "cone", trees, look=look, labels=True, depth=True, width=320, height=320
        )
        sim = fieldtrial.Simulation(mission)
        shown[look] = sim.array("camera/classes") == 6
        assert (np.isfinite(sim.array("camera/depth/image_raw"))[:150] == shown[look][:150]).all()
    assert 0.5 < shown["detailed"][shown["plain"]].mean() < 0.95


def test_grass_stands_up_in_depth_but_not_on_a_road(tmp_path):
    def rise(surface):
        depths = [
            fieldtrial.Simulation(
                write_mission(
                    tmp_path,
                    "cone",
                    [{"surface": {"is": surface}}],
                    look=look,
                    depth=True,
                    width=640,
                    height=480,
                )
            ).array("camera/depth/image_raw")[280:]
            for look in ("plain", "detailed")
        ]
        return (2 * (1 - depths[1] / depths[0])).max()

    assert 0.1 < rise("grass") <= 0.15 and 0.02 < rise("dirt") <= 0.05 and rise("asphalt") == 0


def test_opencv_tracks_open_ground_well_enough_for_odometry():
    drive = runpy.run_path(ROOT / "benchmarks/perception/looks.py")["odometry"](
        "dirt", "detailed", longest=20
    )
    assert min(drive.corners) >= 300 and drive.error < 0.03 * drive.distance
