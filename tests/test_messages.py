"""The wording, and the choice of language."""

import ast
import importlib
from string import Formatter

import pytest
from support import ROOT

from mini_tars.messages import Message, Refusal, common, language

SOURCE = ROOT / "src" / "mini_tars"


def messages_in(value):
    """A constant is a message, a refusal or a table of messages."""
    members = value.values() if isinstance(value, dict) else [value]
    return [getattr(each, "message", each) for each in members if isinstance(each, Message | Refusal)]


MESSAGES = {
    (path.stem, name): messages_in(value)
    for path in SOURCE.glob("messages/[a-z]*.py")
    for name, value in vars(importlib.import_module(f"mini_tars.messages.{path.stem}")).items()
    if not name.startswith("__") and messages_in(value)
}


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def mentions():
    """Each place that names a message: where, which message, and the keywords if it is called there."""
    for path in SOURCE.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        imports = (node for node in nodes if isinstance(node, ast.ImportFrom) and node.module == "mini_tars.messages")
        modules = {name.asname or name.name: name.name for node in imports for name in node.names}
        keywords = {
            called: {keyword.arg for keyword in node.keywords}
            for node in nodes
            if isinstance(node, ast.Call)
            for called in ((node.func.body, node.func.orelse) if isinstance(node.func, ast.IfExp) else (node.func,))
        }
        for node in nodes:
            if isinstance(node, ast.Attribute) and node.attr.isupper() and getattr(node.value, "id", "") in modules:
                yield f"{path.name}:{node.lineno}", (modules[node.value.id], node.attr), keywords.get(node)


def test_neither_language_lacks_an_entry_or_a_placeholder():
    for key, messages in MESSAGES.items():
        for message in messages:
            assert message.en.strip() and message.pt.strip(), key
            assert placeholders(message.en) == placeholders(message.pt), key


def test_every_message_is_used_and_called_with_its_placeholders():
    found = list(mentions())
    assert {key for _, key, _ in found} == MESSAGES.keys()
    for place, key, keywords in found:
        if keywords is not None and None not in keywords:  # None stands for **details
            assert all(placeholders(message.en) <= keywords for message in MESSAGES[key]), place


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
    assert common.INVALID_DATE(value="a\nb\x1b{x}").message.startswith('"a\\nb\\u001b{x}"')
