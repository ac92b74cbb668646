"""DIS, FlightGear and live KML, against opendis, PROJ and GDAL."""

import io
import json
import struct
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from link_helpers import MISSION, NAME, collecting, in_world, listening, on_earth, open_port, wait_until
from messages import quaternion, recorded, rotate, stamp, xyz
from opendis.DataOutputStream import DataOutputStream
from opendis.dis7 import EntityID, EntityStatePdu, EulerAngles, Vector3Double, Vector3Float
from opendis.PduFactory import createPdu
from opendis.RangeCoordinates import GPS
from product import fieldtrial, gdal

GEOID_HEIGHT = 22
KML = {"": "http://www.opengis.net/kml/2.2"}


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    """One run, and all that it sent."""
    folder = tmp_path_factory.mktemp("links")
    (folder / "range.yaml").write_text(MISSION)
    with collecting() as (dis_port, pdus), collecting() as (flightgear_port, poses):
        flags = f"--dis {dis_port} --dis-exercise 9 --dis-id 4:5 --geoid-height {GEOID_HEIGHT}m"
        flags += f" --flightgear {flightgear_port} --live-kml earth --rate 40 --no-html --out run"
        run = fieldtrial("run", "range.yaml", *flags.split(), cwd=folder)
    return SimpleNamespace(folder=folder, run=run, pdus=pdus, poses=poses, record=recorded(folder / "run"))


def truth(sent, name, time):
    """From the record: east, north and altitude; roll, pitch and heading; and the world's velocity."""
    state = min(sent.record[f"/truth/{name}"], key=lambda state: abs(stamp(state) - time))
    turn, point = quaternion(state.pose.pose.orientation), xyz(state.pose.pose.position)
    forward, left, up = rotate(turn, np.eye(3))
    here, north = on_earth([point[:2], point[:2] + np.array([0, 100])])
    convergence = np.arctan2((north[1] - here[1]) * np.cos(here[0]), north[0] - here[0])
    attitude = [np.arctan2(left[2], up[2]), np.arcsin(forward[2]), np.arctan2(*forward[:2]) + convergence]
    point[2] += sent.run.json["origin"]["elevation_m"]
    return point, attitude, rotate(turn, xyz(state.twist.twist.linear))


def same_angles(angles, others):
    return np.abs(np.angle(np.exp(1j * np.subtract(angles, others)))).max() < 2e-5


def test_outputs_change_nothing(sent):
    plain = fieldtrial("run", "range.yaml", "--no-html", cwd=sent.folder)
    assert sent.run.json == plain.json


def test_opendis_decodes_every_entity_to_its_place_and_attitude(sent):
    pdus, banks = [createPdu(datagram) for datagram in sent.pdus], []
    kinds = {"ugv": (1, 1, 1, 50), "plane": (2, 1, 2, 50), "walker": (3, 3, 1, 0)}
    for name, expected in kinds.items():
        *own, last = (pdu for pdu in pdus if pdu.marking.charactersString() == name)
        kind, entity = last.entityType, last.entityID
        assert (last.protocolVersion, last.exerciseID, last.length) == (7, 9, 144)
        assert (entity.siteID, entity.applicationID) == (4, 5)
        assert (entity.entityID, kind.entityKind, kind.domain, kind.category) == expected
        assert last.entityAppearance == 1 << 23
        times = [(pdu.timestamp >> 1) / 2**31 * 3600 for pdu in own]
        assert times[0] == 0 and np.diff([*times, 20]).max() < 5.03 and len(own) < 100
        for pdu, time in list(zip(own, times, strict=True))[:: 1 + len(own) // 4]:
            turn, (point, attitude, velocity) = pdu.entityOrientation, truth(sent, name, time)
            *place, height, roll, pitch, heading = GPS().ecef2llarpy(
                *xyz(pdu.entityLocation), turn.psi, turn.theta, turn.phi
            )
            assert [*in_world([place])[0], height - GEOID_HEIGHT] == pytest.approx(point, abs=0.005)
            assert same_angles([roll, pitch, heading], attitude)
            north, east, down = np.array(GPS().ecefvec2nedvec(*place)) @ xyz(pdu.entityLinearVelocity)
            assert [east, north, -down] == pytest.approx(velocity, abs=0.01)
            banks.append(roll)
    assert min(banks) < -0.15, "the plane banks to the left"


def test_flightgear_gets_the_aircrafts_pose_in_the_layout_of_its_header(sent):
    layout = struct.Struct(">II 3d 6f 11f 3f 2f I4I36f I4f I3I9f Iif 10f")
    assert {len(pose) for pose in sent.poses} == {layout.size} == {408}
    version, _, lon, lat, altitude, above_ground, *rest = layout.unpack(sent.poses[-1])
    (point, attitude, velocity), (knots, climb, north, east, down, forward) = (
        truth(sent, "plane", 20),
        rest[8:14],
    )
    assert version == 24 and same_angles(rest[:3], attitude)
    assert [*in_world([[lat, lon]])[0], altitude] == pytest.approx(point, abs=0.005)
    assert 0.3048 * np.array([east, north, -down, climb]) == pytest.approx([*velocity, velocity[2]], abs=0.01)
    assert (above_ground, knots, forward, rest[-11]) == pytest.approx((150, 64, 108, 20e3), rel=0.1)


def test_gdal_reads_the_live_kml_that_the_network_link_names(sent):
    entry = ElementTree.parse(sent.folder / "earth/live.kml").find("NetworkLink", KML)
    assert (entry.findtext("name", None, KML), entry.findtext("*/refreshMode", None, KML)) == (
        NAME,
        "onInterval",
    )
    positions = sent.folder / "earth" / entry.findtext("Link/href", None, KML)
    features = json.loads(gdal("ogr2ogr", "-f", "GeoJSON", "/vsistdout/", positions))["features"]
    assert [feature["properties"]["Name"] for feature in features] == ["ugv", "plane", "walker"]
    (lon, lat, altitude), track = (part["coordinates"] for part in features[1]["geometry"]["geometries"])
    assert [*in_world(np.radians([[lat, lon]]))[0], altitude] == pytest.approx(
        truth(sent, "plane", 20)[0], abs=0.02
    )
    assert len(track) == 41 and len(list(positions.parent.iterdir())) == 2


def entity_state(marking, number, point, altitude, heading, speed, exercise=1):
    (place,) = on_earth([point])
    *location, psi, theta, phi = GPS().llarpy2ecef(*place, altitude, 0, 0, heading)
    velocity = (
        speed * np.array([np.cos(heading), np.sin(heading), 0]) @ np.array(GPS().ecefvec2nedvec(*place))
    )
    pdu = EntityStatePdu(EntityID(2, 1, number), entityAppearance=0, capabilities=0)
    pdu.entityLocation, pdu.entityLinearVelocity = Vector3Double(*location), Vector3Float(*velocity)
    pdu.entityOrientation, pdu.deadReckoningParameters.deadReckoningAlgorithm = (
        EulerAngles(psi, theta, phi),
        2,
    )
    # Its encoder leaves these to the caller.
    pdu.exerciseID, pdu.pduType, pdu.protocolFamily, pdu.length, pdu.pduStatus = exercise, 1, 1, 144, 0
    pdu.marking.setString(marking)
    pdu.serialize(DataOutputStream(encoded := io.BytesIO()))
    return encoded.getvalue()


def test_opendis_moves_actors_with_no_ros_and_the_run_replays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    actors = "actors:\n" + "".join(
        f"  {name}: {{model: {model}, at: [-500, -500], external: true}}\n"
        for name, model in [("truck", "pickup"), ("bogey", "aircraft"), ("absent", "deer")]
    )
    (tmp_path / "range.yaml").write_text(MISSION.replace("actors:\n", actors).replace("20 km/h", "1 km/h"))
    positions = tmp_path / "earth/positions.kml"

    def bogeys_altitude():
        point = ElementTree.parse(positions).findtext(".//Placemark[name='bogey']//coordinates", None, KML)
        return float(point.split(",")[2])

    flags = "--geoid-height 0 --dis-listen 0 --dis-actor bogey=2:1:8 --live-kml earth --out run"
    with listening("range.yaml", *flags.split()) as (port, stop):
        good = entity_state("truck", 7, [200, 100], 999, np.pi / 2, 5)
        elsewhere = entity_state("absent", 9, [0, 0], 0, 0, 0, exercise=2)
        for datagram in [b"", b"hello", good[:100], good[:48] + b"\xff" * 8 + good[56:], elsewhere, good]:
            port.send(datagram)
        port.send(entity_state("EYE 10", 8, [-100, 300], 2500, np.pi, 0))
        wait_until(lambda: positions.exists() and bogeys_altitude() > 2000)
        seen = positions.read_text()
        wait_until(lambda: positions.read_text() != seen)
        run = stop()

    record, elevation = recorded("run"), run.json["origin"]["elevation_m"]
    bogey, (first, *_, last) = record["/truth/bogey"][-1].pose.pose, record["/truth/truck"][1:]
    assert xyz(bogey.position) == pytest.approx([-100, 300, 2500 - elevation], abs=0.005)
    assert rotate(quaternion(bogey.orientation), np.array([1, 0, 0])) == pytest.approx([0, -1, 0], abs=1e-4)
    assert xyz(first.pose.pose.position)[:2] == pytest.approx([200, 100], abs=0.11)
    moved = xyz(last.pose.pose.position) - xyz(first.pose.pose.position)
    assert moved[:2] == pytest.approx([5 * min(stamp(last) - stamp(first), 12), 0], abs=0.11)
    assert abs(last.pose.pose.position.z) < 5, "it is put on the ground"
    assert [warning.split(";")[0] for warning in run.json["warnings"]] == [
        "DIS: a malformed PDU was dropped (4 times)",
        "DIS: no PDU came for `absent`",
    ]
    replay = fieldtrial("replay", "run")
    assert (replay.json["digest"], replay.json["warnings"]) == (run.json["digest"], run.json["warnings"])


def test_a_link_that_cannot_be_opened_is_bad_input(tmp_path):
    with open_port() as taken:
        cases = {
            f"--stanag {taken.getsockname()[1]}": "cannot listen for STANAG 4586",
            "--dis 0": "port 0",
            "--dis-listen 0 --dis-actor nobody=1:2:3": "no actor is named `nobody`",
            f"--flightgear {taken.getsockname()[1]} --flightgear-vehicle ugw": "no vehicle is named `ugw`",
            "--live-kml file/earth": "file/earth",
        }
        (tmp_path / "file").touch()
        for flags, cause in cases.items():
            run = fieldtrial("run", "first_drive", *flags.split(), cwd=tmp_path)
            assert run.status == 2 and cause in run.json["errors"][0]["message"]
    assert not (tmp_path / "runs").exists()
