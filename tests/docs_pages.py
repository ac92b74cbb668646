"""Reads the manual's pages, and the directions that say how each of their code blocks is tested.

A direction is a comment such as `<!-- test status: 1 -->`, on a line of its own directly above a block.
A `sh` block is run without any direction. Every other block needs one.

    skip: REASON           The block cannot be run here.
    before: COMMAND        Runs a command first, to make what the text takes for granted.

For a `sh` block:

    status: N              The exit status of the block's one command. The default is 0.
    add: FLAGS             Adds flags to each `fieldtrial` command, usually to make it quick.
    replace: OLD => NEW    Replaces a text in the block.
    serves: TEXT           The command does not end by itself, and is stopped once it has printed the text.

For other blocks:

    output                 The last command printed these lines in this order. A line `...` is passed over.
    file: NAME             Writes the block to this file.
    append to: NAME        Adds the block to the end of this file.
    mission: BASE          The block is part of a mission, whose other parts are in `docs_inputs.BASES`.
    under: PATH            That part belongs under this key, such as `vehicles.ugv`.
    each line under: PATH  The same, where each line is a separate example.
"""

import re
from dataclasses import dataclass

import pytest
from product import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^((?:<!--[^\n]*-->\n)*)```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
DIRECTION = re.compile(r"^<!-- test ([a-z ]+?)(?:: (.*))? -->$", re.MULTILINE)


@dataclass
class Block:
    place: str
    language: str
    text: str
    directions: list[tuple[str, str]]

    def all(self, name):
        return [value for key, value in self.directions if key == name]

    def get(self, name, default=None):
        return next(iter(self.all(name)), default)


def blocks(page):
    text = page.read_text()
    for found in BLOCK.finditer(text):
        line = text.count("\n", 0, found.start(2)) + 1
        yield Block(f"{page.relative_to(ROOT)}:{line}", found[2], found[3], DIRECTION.findall(found[1]))


def prose(page):
    return BLOCK.sub("", page.read_text())


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))
