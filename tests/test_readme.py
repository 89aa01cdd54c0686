"""The READMEs' commands work, and their output is what a terminal shows."""

import os
import re
import shlex
import subprocess
from contextlib import suppress

import pytest
from support import COMMAND, ROOT, repository, run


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
    [block] = re.findall(r"(?s)```sh\n(mini-tars config project.*?)```", readme)
    return [shlex.split(line, comments=True)[1:] for line in block.splitlines()]


def at_a_terminal(line):
    screen, terminal = os.openpty()
    command = line.replace("mini-tars", shlex.quote(str(COMMAND)), 1)
    subprocess.run(command, shell=True, stdout=terminal, env=os.environ | {"NO_COLOR": "1"}, check=True)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how Linux says that a terminal has no more
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    return shown.decode().replace("\r\n", "\n")


def on_any_day(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "DAY", text)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_the_first_screen_is_real_output(readme):
    for words in walkthrough(readme)[:3]:  # the project, and the two facts
        run(*words)
    [transcript] = re.findall(r"(?s)```console\n(.*?)```", readme)
    replayed = "".join(f"$ {line}\n{at_a_terminal(line)}" for line in re.findall(r"(?m)^\$ (.*)", transcript))
    assert on_any_day(replayed) == on_any_day(transcript)


def test_the_walkthrough_does_what_it_says(readme):
    shown = {words[0]: run(*words).out for words in walkthrough(readme)}
    assert "Node 20" in shown["search"]
    assert "Node 20" not in shown["list"]
    assert all(text in shown["list"] for text in ("pnpm", "Node 22", "Squash before merging."))
