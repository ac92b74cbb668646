"""The manual's links lead somewhere, its flags exist, and no code block is left out of the tests."""

import re
import shlex
import subprocess
from functools import cache

from docs_pages import PAGES, blocks, for_each, prose
from product import FIELDTRIAL, ROOT

CONTENTS = ROOT / "docs/README.md"
# The architecture is for contributors, and its diagrams are no examples.
MANUAL = [page for page in PAGES if page.name != "architecture.md"]


def links(page):
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", without_code):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@cache
def help_of(*command):
    return subprocess.run([FIELDTRIAL, *command, "--help"], capture_output=True, text=True, check=True).stdout


def flags_of(*command):
    return set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", help_of(*command), re.MULTILINE))


@for_each(PAGES)
def test_links_lead_to_files_and_headings(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_contents_list_every_page():
    listed = {target for target, _ in links(CONTENTS)}
    assert {page.resolve() for page in PAGES if page not in (CONTENTS, ROOT / "README.md")} <= listed


@for_each(PAGES)
def test_commands_and_flags_exist(page):
    scripts = "".join(block.text for block in blocks(page) if block.language == "sh")
    lines = scripts.replace("\\\n", " ").splitlines() + re.findall("`([^`]*)`", prose(page))
    for line in filter(re.compile(r"(target/release/)?fieldtrial [a-z]").match, lines):
        words, command = shlex.split(line, comments=True)[1:], ()
        for word in words:
            if not re.search(rf"^  {re.escape(word)} ", help_of(*command).split("Options:")[0], re.MULTILINE):
                break
            command += (word,)
        own = words[: words.index("--")] if "--" in words else words
        assert command and {word for word in own if word.startswith("--")} <= flags_of(*command), line


@for_each(MANUAL)
def test_every_block_is_tested_or_says_why_not(page):
    assert "```" not in prose(page), "a block is indented, or is not closed"
    assert "<!-- test" not in prose(page), "a direction is not directly above a block"
    for block in blocks(page):
        names = {name for name, _ in block.directions} - {"before"}
        if "skip" in names:
            assert names == {"skip"} and block.get("skip"), block.place
        elif block.language == "sh":
            assert names <= {"status", "add", "replace", "serves"}, block.place
        else:
            alone = [{"output"}, {"file"}, {"append to"}, {"mission"}]
            assert names in [*alone, {"mission", "under"}, {"mission", "each line under"}], block.place
