"""The examples in the manual's guides work, and print what the pages show."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support import ROOT, posix_only, repository, run

GUIDES = [
    "first-day",
    "stops",
    "stale",
    "team",
    "vault",
    "data",
    "rules",
    pytest.param("setup", marks=pytest.mark.slow),
]


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A new user with default settings and one assistant, who stands in a repository."""
    folder = repository(tmp_path / "shop")
    (folder / ".nvmrc").write_text("20\n")
    (folder / "CLAUDE.md").write_text("- Squash before merging.\n")
    (Path.home() / ".codex").mkdir()
    (Path.home() / "Notes").mkdir()
    (Path.home() / "Notes" / "Router.md").write_text("The router reboots on Sundays.\n")
    monkeypatch.setenv("MINI_TARS_DB", str(Path.home() / ".local/share/mini-tars/memory.db"))
    monkeypatch.chdir(folder)


def examples(page):
    """Yield each command of a page, with the lines that it is shown to print."""
    for kind, block in re.findall(r"(?s)```(sh|console)\n(.*?)```", page):
        steps = block.splitlines() if kind == "sh" else re.split(r"(?m)^\$ ", block)[1:]
        for step in steps:
            command, *shown = step.splitlines()
            yield command, shown


def output_of(command):
    program, *words = shlex.split(command, comments=True)
    if program == "mini-tars":
        return run(*map(os.path.expanduser, words)).out
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout


@posix_only
@pytest.mark.parametrize("name", GUIDES)
def test_a_guides_examples_do_what_it_says(shop, name):
    page = (ROOT / "docs" / f"{name}.md").read_text("utf-8")
    steps = [(command, shown) for command, shown in examples(page) if not command.startswith("claude ")]
    assert steps
    for command, shown in steps:
        output = output_of(command)
        assert [line for line in shown if line not in output] == [], (command, output)
