"""Export, and import into an empty database."""

import json
import shutil
from datetime import UTC
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FIXTURES, as_in, exported, refused, run, snapshot

from mini_tars.errors import DomainError
from mini_tars.service import Service
from mini_tars.store import Store
from mini_tars.transfer import export_format, input_files

CLEAN = (FIXTURES / "export-v1.json").read_text("utf-8")
FACTS = [fact | {"meta": None} for fact in json.loads(CLEAN)["facts"]]


@pytest.mark.parametrize("version", range(1, export_format.VERSION + 1))
def test_every_export_version_imports_whole(version):
    file = FIXTURES / f"export-v{version}.json"
    run("import", file)
    expected = [{"meta": None} | fact for fact in json.loads(file.read_bytes())["facts"]]
    assert as_in(expected, exported()) == expected


def test_export_then_import_gives_the_same_content_and_reuses_no_id(old_db, tmp_path):
    with Store(old_db) as store:
        Service(store).forget(Service(store).remember("short-lived"))
    run("export", tmp_path / "new folder" / "a.json")
    first = (tmp_path / "new folder" / "a.json").read_bytes()
    run("import", "-", "--db", tmp_path / "b.db", stdin=first)
    assert run("export", "-", "--db", tmp_path / "b.db").stdout == first
    with Store(tmp_path / "b.db") as store:
        assert Service(store).remember("next") == 8


@settings(max_examples=25)
@given(st.lists(st.tuples(st.text(min_size=1).filter(str.strip), st.text(max_size=9), st.dates()), max_size=5))
@pytest.mark.slow
def test_any_text_survives_the_round_trip(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("trip")
    with Store(folder / "a.db") as source, Store(folder / "b.db") as target:
        for text, project, day in rows:
            Service(source).remember(text, day, project)
        data = export_format.dump(Service(source).transfers.export())
        Service(target).transfers.load(export_format.load(input_files.parse_export(data), UTC))
        assert target.all() == source.all()
        assert {fact.text for fact in target.all()} == {text.strip() for text, _, _ in rows}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_an_export_saved_by_windows_imports_like_the_clean_file(encoding):
    run("import", "-", stdin=CLEAN.replace("\n", "\r\n").encode(encoding))
    assert as_in(FACTS, exported()) == FACTS


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (CLEAN[500:], "", "cut short at line"),
        (CLEAN, "", "file is empty"),
        ('"id": 2', '"id": NaN', "NaN"),
        (CLEAN, "[]", "`schema_version`"),
        (CLEAN, "[" * 100_000, "not an export"),
        ('"superseded_by": 6', '"superseded_by": 4', "Fact 3 is superseded by 4, which is not in the file"),
        ('"superseded_by": 6', '"superseded_by": 1', "loop"),
        ('"superseded_by": 6', '"superseded_by": 3', "loop"),
        ('"superseded_by": 6', '"superceded_by": 6', "Item 3 of `facts`: There is no `superceded_by`"),
        ('"id": 2', '"id": 1', "Two facts have the id 1"),
        ('"id": 2', '"id": true', "Item 2 of `facts`: `id`"),
        ('"id": 2', '"id": 99999999999999999999', "`id` must be from 1"),
        ('"id": 2,', '"id": 2, "text": "x",', "`text` twice"),
        ('"Builds run on the shared runner."', '" "', "empty"),
        ('"Builds run on the shared runner."', '"\\ud800"', "Unicode"),
        ('"2026-03-05"', '"03/05/2026"', "day/month"),
        ('"2026-12-25T03:46:16Z"', "7", "`created_at`"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_export_is_refused_and_creates_nothing(db, old, new, words):
    assert words in refused("invalid_export_file", "import", "-", stdin=CLEAN.replace(old, new).encode())
    assert not db.exists()


def test_an_unknown_version_is_refused():
    assert "version 9" in refused("unknown_export_version", "import", "-", stdin=b'{"schema_version": 9}')


def test_a_missing_huge_or_legacy_encoded_file_is_refused(tmp_path):
    assert "Cannot read" in refused("invalid_export_file", "import", tmp_path / "none.json")
    assert "UTF-8" in refused("invalid_export_file", "import", "-", stdin=CLEAN.encode("cp1252", "replace"))
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(input_files.MAX_IMPORT_BYTES + 1)
    assert "512 MiB" in refused("invalid_export_file", "import", tmp_path / "huge.json")


def test_import_needs_an_empty_database(old_db):
    refused("database_not_empty", "import", FIXTURES / "export-v1.json")
    assert as_in(FACTS, exported()) == FACTS


def test_export_from_a_mistyped_database_keeps_the_good_export(db):
    good = db.with_name("good.json")
    good.write_text("good")
    refused("storage_error", "export", good, "--db", db.with_name("memroy.db"))
    assert snapshot(db.parent) == {"good.json": b"good"}


@pytest.mark.parametrize("name", ["memory.db", "memory.db.bak-v1", "memory.db-journal", "other.sqlite"])
def test_export_never_overwrites_a_database(old_db, name):
    shutil.copyfile(old_db, old_db.with_name("other.sqlite"))
    before = snapshot(old_db.parent)
    refused("invalid_argument", "export", old_db.with_name(name))
    assert snapshot(old_db.parent) == before


@pytest.fixture
def streamed(monkeypatch):
    """Every export is read as one too large to be parsed whole."""
    monkeypatch.setattr(input_files, "MAX_OTHER_BYTES", 0)


@settings(max_examples=150)
@given(st.data())
def test_streaming_gives_what_parsing_whole_does(data):
    plain = st.none() | st.integers() | st.floats(-9, 9) | st.text('a"é🌱', max_size=5)
    values = st.recursive(plain, lambda inner: st.lists(inner, max_size=3), max_leaves=5)
    document = data.draw(st.dictionaries(st.sampled_from(["facts", "a", "b"]), values))
    text = json.dumps(document, ensure_ascii=False, indent=data.draw(st.sampled_from([None, 1])))
    text = text[: data.draw(st.just(len(text)) | st.integers(1, len(text)))]

    def outcome():
        try:
            parsed = input_files.parse_export(text.encode())
        except DomainError as error:
            return str(error).partition(", column")[0]
        is_stream = isinstance(parsed.get("facts"), input_files.Stream)
        return parsed | ({"facts": list(parsed["facts"])} if is_stream else {})

    whole = outcome()
    with patch.object(input_files, "MAX_OTHER_BYTES", 0), patch.object(input_files, "_PIECE", 3):
        assert outcome() == whole


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_streamed_export_imports_and_merges_whole(streamed, tmp_path, encoding):
    text = (FIXTURES / "released" / "export-0.2.0.json").read_text("utf-8")
    assert "Imported 9" in run("import", "-", stdin=text.encode(encoding)).out
    assert "Imported 9" in run("import", "-", "--merge", "--db", tmp_path / "b.db", stdin=text.encode(encoding)).out
    assert exported()["facts"] == json.loads(text)["facts"]
    twice = text.replace('"id": 2,', '"id": 2, "text": "x",').encode()
    assert "`text` twice" in refused("invalid_export_file", "import", "-", "--merge", stdin=twice)


def test_an_export_that_is_named_as_markdown_comes_back_whole(tmp_path):
    run("remember", "Kilns are hot.")
    run("export", tmp_path / "facts.md")
    run("import", tmp_path / "facts.md", "--db", tmp_path / "other.db")
    assert run("list", "--db", tmp_path / "other.db").out == run("list").out
