"""The READMEs' commands work, and their output is what the product gives."""

import os
import re
import shlex
from pathlib import Path

import pytest
from support import ROOT, hook, repository, run


@pytest.fixture(params=[("README.md", "en"), ("README.pt-BR.md", "pt")], ids=["en", "pt"])
def readme(request, tmp_path, monkeypatch):
    """A README's text, for a reader who stands in a repository and speaks its language."""
    name, language = request.param
    repository(tmp_path / "shop")
    (tmp_path / "shop" / ".nvmrc").write_text("20\n")
    (tmp_path / "shop" / "CLAUDE.md").write_text("- Squash before merging.\n")
    monkeypatch.chdir(tmp_path / "shop")
    monkeypatch.setenv("MINI_TARS_LANG", language)
    return (ROOT / name).read_text("utf-8")


def walkthrough(readme):
    [block] = re.findall(r"(?s)```sh\n(mini-tars remember.*?)```", readme)
    return [shlex.split(line, comments=True)[1:] for line in block.splitlines()]


def on_any_day(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "DAY", text)


def test_the_first_screen_is_what_the_hook_says(readme):
    for words in walkthrough(readme)[:2]:  # the two facts
        run(*words)
    events = [
        {"hook_event_name": "SessionStart"},
        {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "npm install"}},
        {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": ".nvmrc"}},
    ]
    [screen] = re.findall(r"(?s)```text\n(.*?)```", readme)
    for event, scene in zip(events, screen.split("\n\n"), strict=True):
        if event is events[-1]:
            Path(".nvmrc").write_text("22\n")
        answer = hook(event | {"session_id": "s", "cwd": os.getcwd()})["hookSpecificOutput"]
        said = on_any_day(answer.get("additionalContext") or answer["permissionDecisionReason"])
        assert all(on_any_day(line.removesuffix("…")) in said for line in scene.splitlines()[1:])


def test_the_walkthrough_does_what_it_says(readme):
    shown = {words[0]: run(*words).out for words in walkthrough(readme)}
    assert "Node 20" in shown["search"]
    assert "Node 20" not in shown["list"]
    assert all(text in shown["list"] for text in ("pnpm", "Node 22", "Squash before merging."))


def test_the_walkthrough_keeps_two_repositories_apart(readme, tmp_path):
    for words in walkthrough(readme):
        run(*words)
    blog = repository(tmp_path / "blog")
    assert run("list", cwd=blog).out == ""
    command = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "npm install"}}
    assert hook(command | {"session_id": "s", "cwd": str(blog)}) is None
