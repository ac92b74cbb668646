"""The vehicles' side of STANAG 4586, flown by a station that is written from the standard's tables."""

import struct
import time

import numpy as np
import pytest
from link_helpers import MISSION, in_world, listening, on_earth
from product import TIMEOUT, fieldtrial
from stanag import BROADCAST, frame, unpack

UGV, PLANE = 1, 2
ABOVE_GROUND, WGS_84, TRUE_SPEED, GROUND_SPEED = 2, 3, 1, 2


class Station:
    def __init__(self, port, vehicle):
        self.port, self.vehicle, self.latest, self.inbox = port, vehicle, {}, []

    def send(self, *messages):
        self.port.send(b"".join(frame(*message, vehicle=self.vehicle) for message in messages))

    def until(self, condition):
        """Gives the answers that have come by then. Telemetry goes into `latest`."""
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            assert time.monotonic() < deadline, self.latest
            for number, vehicle, fields in unpack(self.port.recv(2000)):
                if 100 < number < 200:
                    self.latest[number] = fields
                else:
                    self.inbox.append((number, vehicle, fields))
        answers, self.inbox = self.inbox, []
        return answers

    def ask(self, *messages, answers=1):
        self.send(*messages)
        return self.until(lambda: len(self.inbox) >= answers)

    def take_control(self):
        (_, _, response), _ = self.ask((1, -1, -1, 0, 0, 0x0C, 0, 1, 0), (1401, 1, 0, 42), answers=2)
        assert (response[3] & 0x0C, response[5]) == (0x0C, 1)
        self.until(lambda: len(self.latest) == 6)

    def enter(self, mode, *settings):
        ((number, _, acknowledgement),) = self.ask(*settings, (42, mode))
        assert (number, acknowledgement[2:]) == (1400, [1e9, 1, 42])
        self.until(lambda: self.latest[106] == [mode])

    def distance(self, place):
        return 6.37e6 * np.hypot(*np.subtract(self.latest[101][:2], place) * [1, np.cos(place[0])])


def steering(altitude=(0, 0, 0), heading=(0, 0, 0, 0), speed=(0, 0), waypoint=0, place=(0, 0)):
    return (43, *altitude, *heading, 0, 0, *speed, waypoint, 0, WGS_84, *place)


def waypoint(number, place, following, is_relative=0):
    return (802, number, *place, is_relative, 180, ABOVE_GROUND, 35, TRUE_SPEED, following, 0, 0, 0, 0)


@pytest.fixture
def link(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "range.yaml").write_text(MISSION.replace("20 km/h", "1 km/h"))
    with listening("range.yaml", "--stanag", 0, "--geoid-height", -30, "--rate", 30, "--out", "run") as link:
        yield link


@pytest.mark.real_time
def test_an_aircraft_is_found_steered_sent_on_a_mission_and_set_to_loiter(link):
    port, stop = link
    first, second, centre = on_earth([[0, 600], [-700, 700], [-700, 200]]).tolist()
    found = Station(port, BROADCAST).ask((1, -1, -1, 0, 0, 0, 0, 1, 0), answers=4)
    names = {vehicle: fields[5].rstrip(b"\0") for number, vehicle, fields in found if number == 20}
    assert names == {UGV: b"ugv", PLANE: b"plane"}
    station = Station(port, PLANE)
    station.take_control()
    latest, altitude = station.latest, round(station.latest[101][2]) + 30
    assert latest[102][12] - latest[102][10] == pytest.approx(-30, abs=0.01)

    station.enter(2, steering((1, altitude, 0), (1, -1, 0, 0), (36, TRUE_SPEED)))
    assert latest[104][:3] == [altitude, WGS_84, -1]
    wanted = [pytest.approx(altitude, abs=2), pytest.approx(-1, abs=0.03), pytest.approx(36, abs=0.5)]
    station.until(lambda: [latest[101][2], latest[101][12], latest[102][2]] == wanted)

    mission = [(801, 5, b"out".ljust(33, b"\0"), 2), waypoint(5, first, 9), waypoint(9, second, 0)]
    assert station.ask(*mission, (800, b"", 2, 0)) == [(900, PLANE, [1, 100])]
    *downloaded, done = station.ask((800, b"", 3, 0), answers=4)
    assert ([(number, *fields) for number, _, fields in downloaded], done[2]) == (mission, [1, 100])
    station.enter(11)
    station.until(lambda: station.distance(second) < 150 and abs(latest[102][11] - 180) < 8)

    station.enter(12, (41, 1, 400, 0, 0, 2, altitude, WGS_84, 33, TRUE_SPEED), steering(place=centre))
    turn = pytest.approx(-33 / 400, rel=0.1)
    station.until(lambda: abs(station.distance(centre) - 400) < 15 and latest[101][15] == turn)
    assert np.hypot(*latest[101][7:9]) == pytest.approx(33**2 / 400, rel=0.3)

    report = stop().json
    assert "operator" in report["aids"] and len(report["warnings"]) == 3
    assert fieldtrial("replay", "run").json["digest"] == report["digest"]


@pytest.mark.real_time
def test_what_is_malformed_or_cannot_be_honoured_is_counted_and_a_rate_stands(link):
    port, stop = link
    station, mode = Station(port, UGV), frame(42, 2)
    station.send((42, 2))
    station.take_control()
    unknown = mode[:14] + struct.pack(">I", 200) + mode[18:-4]
    for datagram in [b"", mode[:-1], mode[:-1] + b"\0", unknown + struct.pack(">I", sum(unknown))]:
        port.send(datagram)
    station.send(steering(heading=(1, 1, 0, 0), speed=(2, GROUND_SPEED)), (42, 2))
    station.send((41, 2, 400, 900, 0, 0, 0, WGS_84, 0, GROUND_SPEED), (42, 12))
    assert station.ask(waypoint(1, (10, 10), 0, is_relative=1), (800, b"", 2, 0)) == [(900, UGV, [2, 0])]
    assert station.latest[106] == [0]

    station.enter(2, steering(heading=(5, 0, 0, 0.1), speed=(3, GROUND_SPEED)))
    station.until(lambda: -2.5 < station.latest[101][12] < -0.5)
    assert np.hypot(*station.latest[102][13:]) == pytest.approx(3, abs=0.3)
    assert in_world([station.latest[101][:2]])[0][1] < -20, "it has turned to the right"

    assert [warning for warning in stop().json["warnings"] if "STANAG" in warning] == [
        "STANAG 4586: a malformed message was dropped (3 times)",
        "STANAG 4586: a message of a type that is not implemented was dropped (once)",
        "STANAG 4586 refused: a heading, a circle, a launch or a landing, for a ground vehicle (once)",
        "STANAG 4586 refused: a loiter pattern that is neither a circle nor a hover (once)",
        "STANAG 4586 refused: a message from a station that has not asked for the vehicle (once)",
        "STANAG 4586 refused: a waypoint in a relative frame (2 times)",
    ]
