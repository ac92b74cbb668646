"""Past a limit the refusal names it, under a cap on memory and time; and a file is only ever read."""

import gzip
import os
import resource
import struct
import zipfile
from pathlib import Path

import pytest
from product import fieldtrial, gdal

START = "version: 1\ntime_limit: 1 s\nsite: {origin: {lat: 47, lon: -88}, generate: {size: [900, 900]}}\n"


def mission_with(rest="", sensors="", route="[[0, 0], [50, 0]]"):
    ugv = f"model: fed_alpha, driver: waypoint, speed: 5, sensors: [{sensors}], route: {route}"
    return f"{START}vehicles:\n  ugv: {{{ugv}}}\n{rest}"


def lines(pattern, count):
    return "".join(pattern.replace("#", str(number)) + "\n" for number in range(count))


def with_layers(layer, count=1):
    return mission_with().replace("900]}", f"900]}}, margin: 450, layers: [{f'{layer}, ' * count}]")


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return fieldtrial(*arguments, preexec_fn=cap, env={**os.environ, "RAYON_NUM_THREADS": "2"})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


ZIGZAG = [[400 * (-1) ** turn, 20 + turn / 10] for turn in range(3000)]
# Each is made only when its turn comes.
TOO_MUCH = {
    "larger than 16 MiB": lambda: START + "\n" * (17 << 20),
    "64 levels": lambda: START + "name: " + "[" * 100 + "]" * 100,
    "250000 values": lambda: START + "name: [" + "1," * 250_000 + "]",
    "with aliases": lambda: START + f"name: [&a {'x' * 1_000_000}, {'*a, ' * 20_000}]",
    "1000 bytes": lambda: START + f"parameters: {{a: {'x' * 1_000_000}}}\nname: [{'$a, ' * 20_000}]",
    "257 vehicles": lambda: mission_with(lines("  v#: {model: fed_alpha, driver: nobody, speed: 1}", 256)),
    "10001 actors": lambda: mission_with("actors:\n" + lines("  a#: {model: person, at: [9, 9]}", 10_001)),
    "2001 events": lambda: mission_with("events:\n" + lines("- when: {time: #}", 2001)),
    "65 sensors": lambda: mission_with(sensors="imu, " * 65),
    "pixels and rays": lambda: mission_with(sensors="camera: {width: 4096, height: 4096}, " * 60),
    "100000 x 360 pixels": lambda: mission_with(sensors="camera: {width: 100000}"),
    "over 3000 km long": lambda: mission_with(route=f"[{'[-400, -400], [400, 400], ' * 5000}]"),
    "can never fire": lambda: mission_with(
        "events: [{name: a, when: {event: b}}, {name: b, when: {event: a}}]"
    ),
    "a pipe or a device": lambda: mission_with(route="pipe.csv"),
    "`.nan`": lambda: mission_with(route="[[0, 0], [.nan, 0]]"),
    "tag": lambda: mission_with("name: !include name.yaml"),
    "6 million triangles": lambda: with_layers(f"fences: {{from: {{line: {ZIGZAG}}}}}"),
    "10 billion steps": lambda: with_layers(
        f"ditch: {{from: {{line: {ZIGZAG[:1000]}}}, width: 300, depth: 1}}"
    ),
    "3 million objects": lambda: with_layers("grass: {density: 10000 /ha}", 5),
    "layers would take over": lambda: with_layers("trees: {density: 4000 /ha}")
    + "events:\n"
    + lines(
        "- {when: {time: #}, do: [layer: {clear: {from: {line: [[0, 0], [900, 900]], width: 1}}}]}", 2000
    ),
    "line 6 has a no-break space": lambda: mission_with("name:\u00a0a\nseed: 1\n"),
}


@pytest.mark.parametrize("said", TOO_MUCH)
def test_a_mission_is_refused_with_the_cause(said):
    os.mkfifo("pipe.csv")
    Path("mission.yaml").write_text(TOO_MUCH[said]())
    result = capped("check", "mission.yaml")
    assert result.status == 2 and said in result.messages, result.messages[:500]


def test_parts_and_settings_cannot_multiply():
    for level in range(8):
        parts = f"{level + 1}.yaml, " * 20 if level < 7 else ""
        Path(f"{level}.yaml").write_text(f"version: 1\ninclude: [{parts}]")
    assert "includes over 64 files" in capped("check", "0.yaml").messages
    assert "over 64 keys" in capped("check", "first_drive", "--set", "a." * 60_000 + "a=1").messages


def test_one_anchor_serves_hundreds_of_actors():
    actors = "actors:\n  first: {model: &it person, at: [0, 9]}\n" + lines(
        "  a#: {model: *it, at: [#, 20]}", 300
    )
    Path("mission.yaml").write_text(mission_with(actors))
    assert capped("check", "mission.yaml").status == 0


def test_a_route_has_a_size_limit():
    with zipfile.ZipFile("swells.kmz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("doc.kml", b"<a/>" * (17 << 20))
    Path("entities.kml").write_text(f'<!DOCTYPE k [<!ENTITY a "{"x" * 10**6}">]><kml>{"&a;" * 10**5}</kml>')
    Path("long.csv").write_text("lat,lon\n" + "1,1\n" * 3_000_000)
    Path("tags.kml").write_text(f"<kml>{'<a/>' * 16_000_000}</kml>")
    cases = {
        "swells.kmz": "64 MiB",
        "entities.kml": "entities",
        "long.csv": "2 million rows",
        "tags.kml": "tags and",
    }
    for name, said in cases.items():
        result = capped("route", "info", name)
        assert result.status == 2 and said in result.messages


def test_an_archive_that_gdal_would_unpack_has_a_size_limit():
    mebibyte = b" " * (1 << 20)
    Path("swells.gml.gz").write_bytes(gzip.compress(mebibyte) * 513)
    with (
        zipfile.ZipFile("swells.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("line.dbf", "w") as member,
    ):
        member.writelines([mebibyte] * 513)
    size = struct.pack("<I", 513 << 20)
    Path("modest.xlsx").write_bytes(Path("swells.zip").read_bytes().replace(size, struct.pack("<I", 1000)))
    Path("mission.yaml").write_text(mission_with())
    for command in [
        ("terrain", "info", "swells.gml.gz"),
        ("route", "info", "modest.xlsx"),
        ("route", "info", "swells.zip"),
        ("check", "mission.yaml", "--set", "site.layers=[no_go: {from: swells.zip}]"),
    ]:
        result = capped(*command)
        assert result.status == 2 and "unpacks to over 512 MiB" in result.messages, command


def test_a_truncated_raster_is_named(mission):
    whole = Path("dem.tif").read_bytes()
    for size in (0, 6, 100, len(whole) // 2):
        Path("dem.tif").write_bytes(whole[:size])
        result = capped("check", mission)
        assert result.status == 2 and "dem.tif" in result.messages


def test_reading_a_vector_file_writes_nothing():
    Path("line.csv").write_text('WKT,id\n"LINESTRING(-88 47,-88.001 47.001)",1\n')
    for name in ("line.sqlite", "line.gml"):
        gdal("ogr2ogr", "-a_srs", "EPSG:4326", name, "line.csv")
    Path("line.xsd").unlink()
    layer = "<SrcDataSource>line.sqlite</SrcDataSource><SrcSQL>VACUUM INTO 'written'</SrcSQL>"
    virtual = f"<OGRVRTDataSource><OGRVRTLayer name='a'>{layer}</OGRVRTLayer></OGRVRTDataSource>"
    Path("sql.vrt").write_text(virtual)
    before = set(os.listdir())
    assert "vector VRT" in fieldtrial("route", "info", "sql.vrt").messages
    assert fieldtrial("route", "info", "line.gml").status == 0
    assert set(os.listdir()) == before


def test_links_in_a_runs_folder_are_not_written_through():
    Path("mission.yaml").write_text(mission_with())
    fieldtrial("run", "mission.yaml", "--out", "run", "--no-html")
    Path("mine").write_text("mine")
    Path("run/report.json").unlink()
    for name in ("report.partial", "report.json"):
        Path("run", name).symlink_to("../mine")
    assert fieldtrial("score", "run", "--out", "run", "--overwrite").status == 1
    assert Path("mine").read_text() == "mine"
