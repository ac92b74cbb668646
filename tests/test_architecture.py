"""The crates and their modules depend on each other as docs/architecture.md says."""

import json
import re
import subprocess
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from product import ROOT

ROW = re.compile(r"^\| `([\w/]+)` \|[^|]+\|([^|]*)\|$", re.MULTILINE)
ROWS = ROW.findall((ROOT / "docs/architecture.md").read_text())
TABLE = {folder: set(re.findall(r"\w+", names)) for folder, names in ROWS}


def cargo(*arguments):
    command = ["cargo", *arguments, "--locked", "--offline"]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout


def test_each_crate_depends_on_what_the_table_says():
    found = {}
    for package in json.loads(cargo("metadata", "--no-deps", "--format-version=1"))["packages"]:
        ours = [it for it in package["dependencies"] if "path" in it and it["kind"] != "dev"]
        folder = Path(package["manifest_path"]).parent.relative_to(ROOT.resolve())
        found[str(folder)] = {Path(it["path"]).name for it in ours}
    assert found == TABLE | {"tests/missions": set()}


def test_a_crate_depends_only_on_those_above_it():
    above = set()
    for folder, names in TABLE.items():
        assert names <= above, folder
        above.add(Path(folder).name)


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("fieldtrial-sim-node", {"gdal", "r2r", "tokio", "tungstenite", "fieldtrial-ros-topics"}),
        ("fieldtrial-view", {"fieldtrial-sim-node"}),
        ("fieldtrial-reports", {"gdal", "fieldtrial-sim-node"}),
    ],
)
def test_a_crate_has_nothing_beneath_it_that_it_must_do_without(package, forbidden):
    beneath = set(cargo("tree", "--package", package, "--edges=normal", "--prefix=none").split())
    assert "fieldtrial-world" in beneath and not beneath & forbidden


def modules_in(source):
    """The code of each module by its path, without tests and comments."""
    modules = {}
    for file in source.rglob("*.rs"):
        path = file.relative_to(source).with_suffix("").parts
        if not any(re.search(r"(tests|fixtures)$", part) for part in path):
            code = re.sub(r"//.*", "", file.read_text().partition("#[cfg(test)]\nmod tests {")[0])
            modules[path[:-1] if path[-1] in ("mod", "lib", "main") else path] = code
    return modules


def paths_in(code, start):
    for prefix, names in re.findall(rf"(?<![\w:])((?:{start})(?:::\w+)*)(?:::\{{([^}}]*)\}})?", code):
        yield from ([*prefix.split("::"), name] for name in re.findall(r"\w+", names) or ["self"])


def module_of(path, start, modules):
    """Where a path that is written in the module `start` leads, through any re-exports."""
    here = start
    for part in path:
        if part in ("crate", "super", "self"):
            here = {"crate": (), "super": here[:-1], "self": here}[part]
        elif (*here, part) in modules:
            here = (*here, part)
        else:
            children = [other[-1] for other in modules if other and other[:-1] == here]
            uses = " ".join(re.findall(r"\buse ([^;]*);", modules[here]))
            for other in paths_in(uses, "|".join(["crate", "super", "self", *children])):
                if part in other[-2:] and (here, other) != (start, path):
                    return module_of(other, here, modules)
            break
    return here


@pytest.mark.parametrize("folder", TABLE)
def test_no_modules_import_each_other_in_a_circle(folder):
    modules, imports = modules_in(ROOT / folder / "src"), TopologicalSorter()
    for module, code in modules.items():
        for path in paths_in(code, "crate|super|self"):
            pairs = enumerate(zip(module, other := module_of(path, module, modules), strict=False), start=1)
            # Each counts as the sibling that holds it.
            if depth := next((depth for depth, (ours, theirs) in pairs if ours != theirs), None):
                imports.add(module[:depth], other[:depth])
    assert () in modules
    # It raises an error that names the circle.
    imports.prepare()
