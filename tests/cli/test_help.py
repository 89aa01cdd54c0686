"""What a newcomer sees first."""

import argparse
import json
import re

import pytest
from support import ROOT, run

from mini_tars import __version__
from mini_tars.cli.parser import build_parser


@pytest.mark.parametrize(("language", "heading"), [("en", "Keep it true:"), ("pt", "Manter em dia:")])
def test_the_bare_command_lists_every_command_once_by_purpose(language, heading, db):
    shown = run(MINI_TARS_LANG=language).out
    assert shown == run("--help", MINI_TARS_LANG=language).out
    [commands] = [action for action in build_parser()._actions if isinstance(action, argparse._SubParsersAction)]
    assert sorted(re.findall(r"(?m)^ +(\S+)", shown)) == sorted(commands.choices)
    assert f"\n{heading}\n  activity " in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert not db.exists()


def test_a_commands_usage_starts_with_its_name():
    assert run("projects", "rename", "--help").out.startswith("usage: mini-tars projects rename [-h]")


def test_the_plugin_has_the_packages_version():
    assert json.loads((ROOT / "plugin" / ".claude-plugin" / "plugin.json").read_bytes())["version"] == __version__


def test_a_commands_help_is_all_in_portuguese():
    shown = run("show", "--help", MINI_TARS_LANG="pt").out
    assert shown.startswith("uso: mini-tars show")
    assert all(words in shown for words in ("\nargumentos posicionais:", "\nopções:", "mostra esta ajuda e sai"))


@pytest.mark.parametrize(
    ("typed", "language", "expected"),
    [
        ("show", "pt", "erro: faltam estes argumentos: ID"),
        ("import", "pt", "erro: faltam estes argumentos: FILE"),
        ("list --x", "pt", "erro: argumentos desconhecidos: --x"),
        ("list --limit", "pt", "erro: argumento --limit: falta o valor"),
        ("list --json=1", "pt", "não aceita um valor"),
        ("zzz", "pt", "escolha inválida: 'zzz' (opções: "),
        ("serch", "pt", "Você quis dizer 'search'?"),
        ("serch", "en", "invalid choice: 'serch'. Did you mean 'search'?"),
        ("setup Cursor", "en", "Did you mean 'cursor'?"),
    ],
)
def test_wrong_usage_is_explained_in_the_users_language(typed, language, expected):
    assert expected in run(*typed.split(), status=2, MINI_TARS_LANG=language).err
