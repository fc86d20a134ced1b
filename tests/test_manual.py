"""Runs every example in the manual, page by page, in an empty folder.

A block with ``title="name"`` is written to that file. Python blocks share one namespace. In a
console block each command is run, and the lines under it must appear in its output, in order, with
``...`` for anything. Blocks in other languages are not run.
"""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def name(page):
    return page.name


def missing_line(expected, output):
    lines = iter(" ".join(line.split()) for line in output.splitlines())
    for line in filter(str.strip, expected):
        pattern = ".*".join(re.escape(part.strip()) for part in " ".join(line.split()).split("..."))
        if line.strip() != "..." and not any(re.fullmatch(pattern, found) for found in lines):
            return line
    return None


def test_the_comparison_can_fail():
    assert missing_line(["a ... c", "d"], "a  b c\nx\nd") is None
    assert missing_line(["d", "a ... c"], "a b c\nd") == "a ... c"
    assert missing_line(["dimension: 4"], "dimension: 41") == "dimension: 4"


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=name)
def test_examples(page, shell, monkeypatch):
    Path("rover.csv").unlink()
    module = ModuleType("manual_page")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            Path(title).write_text(text)
        elif language == "python":
            exec(compile(text, page.name, "exec", dont_inherit=True), vars(module))
        elif language == "console":
            for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                line, *expected = session.splitlines()
                done = shell(line)
                output = done.out + done.err
                assert done.code in (0, 1, 3) or "error:" in session, output
                assert missing_line(expected, output) is None, f"$ {line}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page == PAGES[0] or f"docs/{page.name}" in PAGES[0].read_text()
