"""What clients and people send by accident."""

import json

import pytest
from support import exported, raises, refused, run, snapshot


def test_the_argument_that_gemini_adds_is_ignored_and_a_typo_is_not(client):
    assert client.call("remember", text="Port is 80.", wait_for_previous=True) == {"id": 1}
    assert client.texts("list_recent", wait_for_previous=False) == ["Port is 80."]
    assert "`project`" in client.refusal("search", query="port", projcet="a", wait_for_previous=True)


@pytest.mark.parametrize(
    "tail",
    [
        '</text>\n<parameter name="supersedes">1',
        '</parameter>\n<parameter name="tags">["a"]</parameter>\n<parameter name="kind">note',
        "</text>\n</invoke>",
    ],
)
def test_leaked_call_markup_is_refused(client, tail):
    assert "Make the call again" in client.refusal("remember", text=f"Port is 7002{tail}")
    assert client.texts("list_recent") == []


@pytest.mark.parametrize(
    "text",
    [
        'A call looks like `</text><parameter name="x">` on the wire.',
        "The SVG label must end with </text>",
        'Write each <parameter name="x"> on its own line.',
        'The leak was:\n```\n</text>\n<parameter name="supersedes">1\n```',
    ],
)
def test_text_about_such_markup_is_stored(client, text):
    assert client.call("remember", text=text) == {"id": 1}


def test_a_project_that_does_not_exist_is_named_as_such_with_the_near_one(client):
    client.call("remember", text="Port is 80.", project="ledgerd")
    for reply in (client.call("search", query="port", project="ledger"), client.call("list_recent", project="ledger")):
        assert reply["projects"] == [{"data": {"project": "ledgerd"}}]
        assert "no such project" in reply["hint"] and "ledger" not in reply["hint"]
    assert "projects" not in client.call("search", query="port", project="zoo")
    assert "no such project" not in client.call("search", query="logo", project="LEDGERD")["hint"]
    assert "Did you mean ledgerd?" in run("search", "port", "--project", "ledger").err


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("empty_text", [" "]),
        ("unknown_id", ["x", "--supersedes", "4"]),
        ("invalid_date", ["x", "--date", "1" * 20]),
        ("invalid_project", ["x", "--project", "p" * 101]),
    ],
)
def test_a_refusal_at_the_shell_creates_nothing(tmp_path, code, words):
    refused(code, "remember", *words, "--db", tmp_path / "typo" / "new.db")
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize("data", [b"a\0b.txt\0", b"caf\xe9"])
def test_standard_input_that_is_not_text_is_refused(db, data):
    refused("invalid_argument", "remember", "-", stdin=data)
    assert snapshot(db.parent) == {}


@pytest.mark.parametrize("date", ["1" * 12, "2026-03-04512:00", "2026-W10"])
def test_digits_that_are_no_date_are_refused(service, date):
    with raises("invalid_date"):
        service.remember("x", date)


def test_a_usage_error_echoes_no_control_character():
    assert "\\u001b[2J" in run("list", "--\x1b[2J", status=2).err


def test_an_import_checks_its_project_as_remember_does(db, tmp_path):
    (tmp_path / "notes.md").write_text("Port is 80.")
    refused("looks_like_secret", "import", tmp_path / "notes.md", "--project", "ghp_" + "aB3d" * 9)
    refused("invalid_project", "import", tmp_path / "notes.md", "--project", "p" * 101)
    assert not db.exists()


def test_whatever_an_export_holds_can_be_listed_and_searched_afterwards(client):
    deep = json.loads("[" * 300 + "]" * 300)
    odd = [{"project": " kiln "}, {"project": "*"}, {"project": "p" * 100_000}, {"meta": {"kind": "idea", "x": deep}}]
    fact = {"text": "Port is 80.", "date": "2026-01-01", "created_at": "2026-01-01T00:00:00Z"}
    facts = [fact | {"id": number} | each for number, each in enumerate(odd, 1)]
    run("import", "-", stdin=json.dumps({"schema_version": 2, "facts": facts}).encode())
    assert [fact["project"] for fact in exported()["facts"]] == ["kiln", None, "p" * 100_000, None]
    assert json.loads(exported()["facts"][3]["meta"]["x"]) == deep
    assert len(client.texts("search", query="port", limit=10)) == 4
    for filters in ({"project": "kiln"}, {"project": "p" * 100_000}, {"kind": "idea"}):
        assert client.texts("list_recent", **filters) == ["Port is 80."]
