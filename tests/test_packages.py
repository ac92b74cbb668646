"""What `make dist` packs, used away from the checkout. docker/tests installs the .deb on a bare system."""

import subprocess
import sys
import sysconfig
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest
from product import FIELDTRIAL, ROOT, fieldtrial


def output(*command):
    return subprocess.check_output(command, text=True)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    output("env", "GZIP_LEVEL=1", ROOT / "scripts/make-packages", folder)
    return folder


@pytest.fixture(scope="module")
def prefix(packages):
    (tarball,) = packages.glob("*.tar.gz")
    (packages / "prefix").mkdir()
    output("tar", "--extract", "--file", tarball, "--strip-components=1", "--directory", packages / "prefix")
    return packages / "prefix"


@pytest.mark.long
def test_the_tarball_runs_a_mission_in_an_empty_folder(prefix, tmp_path):
    run = fieldtrial("run", "turn_and_park", program=prefix / "bin/fieldtrial", cwd=tmp_path)
    assert run.status == 0
    assert len(list(tmp_path.glob("runs/*/report.html"))) == 1
    assert (prefix / "bin/fieldtrial-view").is_file()


def test_the_deb_holds_the_same_files_and_asks_for_gdal(packages, prefix, tmp_path):
    debs = list(packages.glob("*.deb"))
    if not debs:
        pytest.skip("this system has no dpkg")
    assert "libgdal" in output("dpkg-deb", "--field", *debs, "Depends")
    output("dpkg-deb", "--extract", *debs, tmp_path)
    assert output("diff", "--recursive", tmp_path / "usr", prefix) == ""


def test_bash_completes_commands_and_flags(prefix):
    script = prefix / "share/bash-completion/completions/fieldtrial"

    def complete(*words):
        ask = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _fieldtrial "$1" "${@: -1}" "${@: -2:1}"'
        return output("bash", "-c", ask + '; echo "${COMPREPLY[@]}"', script, "fieldtrial", *words).split()

    assert complete("rep") == ["replay"]
    assert complete("run", "--wall") == ["--wall-timeout"]


def test_each_command_has_a_man_page(prefix):
    pages = prefix / "share/man/man1"
    assert "Exit status" in output("zcat", pages / "fieldtrial.1.gz")
    assert r"\-\-vertical\-unit" in output("zcat", pages / "fieldtrial-terrain-info.1.gz")


def test_man_names_a_folder_that_it_cannot_write_to():
    result = fieldtrial("man", "--out", FIELDTRIAL)
    assert result.status == 2
    assert f"cannot write to {FIELDTRIAL}" in result.messages


def test_the_colcon_package_has_the_programs_version():
    version = ElementTree.parse(ROOT / "interfaces/ros2_bridge/package.xml").findtext("version")
    assert output(FIELDTRIAL, "--version") == f"fieldtrial {version}\n"


def test_the_wheel_installs_into_a_fresh_environment_and_brings_the_command(tmp_path):
    (wheel,) = (ROOT / "target/dist").glob("fieldtrial-*-abi3-*.whl")
    python, program = tmp_path / "venv/bin/python", tmp_path / "venv/bin/fieldtrial"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    # The tests have no network, so what the wheel asks for is linked from their own environment.
    pip = [sys.executable, "-m", "pip", "--python", python]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", wheel], check=True)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    for name in ("gymnasium", "numpy", "typing_extensions", "cloudpickle", "farama_notifications"):
        for path in Path(sysconfig.get_path("purelib")).glob(
            f"{name}*",
        ):
            (packages / path.name).symlink_to(path)
    bare = {"cwd": tmp_path, "env": {"PATH": "/usr/bin:/bin"}}
    script = "import fieldtrial; print(fieldtrial.run('turn_and_park', out='run', html=False)['digest'])"
    digest = subprocess.run([python, "-c", script], capture_output=True, text=True, check=True, **bare).stdout
    assert fieldtrial("replay", "run", program=program, **bare).json["digest"] == digest.strip()
    assert (packages / "fieldtrial/py.typed").exists() and (packages / "fieldtrial/_native.pyi").exists()
