"""What the console's server refuses, and what becomes of its runs."""

import json
import sys
import time
from contextlib import suppress

import pytest
from console_helpers import MISSION, console
from product import ROOT, TIMEOUT, fieldtrial

pytestmark = pytest.mark.real_time

OUTSIDE = "is outside the folder that the console was started in"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/patrol.yaml").write_text(MISSION)
    return tmp_path / "site"


def fault(answer):
    return answer["errors"][0]["message"]


def test_no_file_outside_its_folder_is_read_written_or_run(folder, tmp_path):
    for name in ["secret.yaml", "report.html", "secret.tif", "secret.las", "secret.csv"]:
        (tmp_path / name).write_text("password: hunter2")
    (folder / "link.yaml").symlink_to("../secret.yaml")
    (folder / "up").symlink_to("..")
    source = '<SimpleSource><SourceFilename relativeToVRT="1">../secret.tif</SourceFilename></SimpleSource>'
    band = f'<VRTRasterBand dataType="Float32" band="1">{source}</VRTRasterBand>'
    (folder / "dem.vrt").write_text(f'<VRTDataset rasterXSize="9" rasterYSize="9">{band}</VRTDataset>')
    ground = "generate: {size: [300 m, 240 m], relief: 3 m}"
    texts = [MISSION + "include: [../secret.yaml]", MISSION.replace("fed_alpha", "up/secret.yaml")]
    texts += [MISSION.replace("[[-80, 0], [80, 0]]", "../secret.csv")]
    texts += [
        MISSION.replace(ground, f"elevation: {file}") for file in ["../secret.tif", "../*.las", "dem.vrt"]
    ]
    before = sorted(tmp_path.iterdir())
    with console(folder) as server:
        for path in ["../secret.yaml", str(tmp_path / "secret.yaml"), "link.yaml", "up/new.yaml"]:
            for route in ["open", "save", "check"]:
                assert OUTSIDE in fault(server.ask(route, {"path": path, "text": MISSION})), (route, path)
        for text in texts:
            assert OUTSIDE in fault(server.ask("check", {"path": "patrol.yaml", "text": text})), text
        site = server.ask("check", {"path": "patrol.yaml", "text": MISSION})["site"]
        wish = {"site": site, "ends": [[0, 0], [9, 9]], "range": "99", "cell": "", "nodes": 9}
        for raster in ["../secret.tif", "up/secret.tif", "dem.vrt"]:
            assert OUTSIDE in fault(server.ask("plan", {**wish, "raster": raster})), raster
        assert "no name for a mission" in fault(server.ask("save", {"path": ".bashrc", "text": ""}))
        assert OUTSIDE in server.send("GET", "/report?path=..")[1]
        assert server.ask("missions")["files"] == ["patrol.yaml"]
        server.ask("start", {"path": "../secret.yaml"})
        assert OUTSIDE in server.wait_for(lambda news: not news["is_running"])["notes"][0][1]
    assert sorted(tmp_path.iterdir()) == before


def test_other_origins_and_names_are_refused_and_a_token_is_needed_beyond_loopback(folder):
    with console(folder, "--host-name", "bench") as server:

        def status(**headers):
            return server.send("POST", "/api/missions", "{}", **headers)[0]

        assert server.url.startswith("http://127.0.0.1:")
        assert (
            status() == status(Host="localhost:1", Origin="http://localhost:1") == status(Host="bench") == 200
        )
        for origin in ["http://example.org", "null", f"http://127.0.0.1:{server.port + 1}"]:
            assert status(Origin=origin) == 403
        assert status(Host="example.org") == status(Host="localhost.example.org") == 403
        assert status(**{"Sec-Fetch-Site": "cross-site"}) == 403
    with console(folder, listen="0.0.0.0:0") as server:
        entry = "/?" + server.url.split("?")[1]
        assert [server.send("GET", path)[0] for path in ["/", "/console.js", entry + "0"]] == [401] * 3
        cookie = server.send("GET", entry)[2]["Set-Cookie"].split(";")[0]
        assert server.send("POST", "/api/missions", "{}", Cookie=cookie)[0] == 200


def test_saving_keeps_line_ends_and_never_replaces_what_it_has_not_read(folder):
    file = folder / "patrol.yaml"
    file.write_bytes(MISSION.replace("\n", "\r\n").encode("utf-8-sig"))
    with console(folder) as server:
        opened = server.ask("open", {"path": "patrol.yaml"})
        assert opened["text"] == MISSION
        assert "is there already" in fault(server.ask("save", {"path": "patrol.yaml", "text": "a: 1"}))
        server.ask("save", {**opened, "text": "# Þ\n" + MISSION})
        assert file.read_bytes() == ("# Þ\n" + MISSION).replace("\n", "\r\n").encode()
        assert "has been changed" in fault(server.ask("save", opened))


def test_watching_and_pausing_change_no_result(folder):
    with console(folder) as server:
        server.ask("start", {"path": "patrol.yaml", "rate": 1})
        for request in [{"look": 0}, "pause", "step", {"intervene": {"hold": {"vehicle": "tank"}}}]:
            server.ask("request", request)
        server.wait_for(lambda news: news["picture"] and "no vehicle is named `tank`" in str(news["notes"]))
        for request in [{"rate": None}, "play"]:
            server.ask("request", request)
        run = folder / server.wait_for(lambda news: news["result"])["result"]["folder"]
    assert json.loads((run / "report.json").read_text()) == fieldtrial("run", "patrol.yaml", cwd=folder).json


def test_a_stack_is_started_for_a_run_and_sits_out_a_pause(folder):
    (folder / "patrol.yaml").write_text(MISSION.replace("waypoint", "ros"))
    stack = f"{sys.executable} {ROOT}/examples/rosbridge_follower.py"
    with console(folder, "--", "--rosbridge", "0", "--stack", stack) as server:
        server.ask("start", {"path": "patrol.yaml", "rate": 1})
        server.wait_for(lambda news: news["status"] and news["status"]["time"] > 0.5)
        server.ask("request", "pause")
        server.wait_for(lambda news: news["status"]["is_paused"])
        for request in [{"rate": 4}, "play"]:
            server.ask("request", request)
        run = folder / server.wait_for(lambda news: news["result"])["result"]["folder"]
    report = json.loads((run / "report.json").read_text())
    assert report["verdict"] == "pass" and {"pause", "rate_change"} <= set(report["aids"])


def test_a_paused_run_ends_with_its_console_and_keeps_its_record(folder):
    with console(folder) as server:
        server.ask("start", {"path": "patrol.yaml", "rate": 1})
        server.ask("request", "pause")
        server.wait_for(lambda news: news["status"] and news["status"]["is_paused"])
    deadline, reasons = time.monotonic() + TIMEOUT, None
    while reasons is None and time.monotonic() < deadline:
        with suppress(StopIteration):
            reasons = json.loads(next(folder.glob("runs/*/report.json")).read_text())["reasons"]
        time.sleep(0.05)
    assert reasons == ["the console has gone"]
