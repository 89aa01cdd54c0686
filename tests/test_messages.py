"""The catalogue, and the choice of language."""

import re
from string import Formatter

import pytest
from support import ROOT

from mini_tars.messages import CATALOGUE, language, say


def test_neither_language_lacks_an_entry_or_a_placeholder():
    for key, (english, portuguese) in CATALOGUE.items():
        assert english.strip() and portuguese.strip(), key
        fields = [{name for _, name, _, _ in Formatter().parse(text) if name} for text in (english, portuguese)]
        assert fields[0] == fields[1], key


def test_every_key_that_the_source_names_is_in_the_catalogue():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    used = set(re.findall(r"""\b(?:say|refusal)\(\s*["']([\w.]+)["']""", source))
    assert len(used) > 50
    assert used - CATALOGUE.keys() == set()


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"MINI_TARS_LANG": "PT-br", "LANG": "en_US"}, "pt"),
        ({"MINI_TARS_LANG": "", "VAULT_LANG": "pt_BR.UTF-8"}, "pt"),
        ({"MINI_TARS_LANG": "fr", "VAULT_LANG": "pt"}, "en"),
        ({"LANG": "pt_PT.UTF-8"}, "pt"),
        ({"LC_ALL": "C", "LANG": "pt_PT.UTF-8"}, "en"),
    ],
)
def test_the_language_follows_the_settings_then_the_locale(monkeypatch, variables, expected):
    for name in ("MINI_TARS_LANG", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert language() == expected


def test_a_refusal_in_portuguese_keeps_its_code(client, monkeypatch):
    monkeypatch.setenv("MINI_TARS_LANG", "pt")
    assert client.refusal("forget", id=4).startswith("[unknown_id] Não existe o fato 4.")


def test_a_detail_cannot_add_a_line():
    assert say("invalid_date", value="a\nb\x1b{x}").startswith('"a\\nb\\u001b{x}"')
