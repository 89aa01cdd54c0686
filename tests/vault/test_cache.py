"""The parsed vault in the cache folder: it changes no answer, and keeps nothing that the vault has lost."""

import os
import random
import stat
import time

import pytest
from support import posix_only
from vaults import NUMBERED, ORDINARY, contents, make, opened

from evals.pipe import COMMAND, Pipe
from mini_tars.common import folders
from mini_tars.vault.reading import cache, catalog, indexing

ODD = {
    "Broken.md": "---\nstatus: a: b\n---\nA router, and [[Router setup]].",
    "Wide.md": "A router in UTF-16.".encode("utf-16"),
    "Latin.md": b"Um roteador na cal\xe7ada.",
    "Board.canvas": '{"nodes": [{"type": "file", "file": "Broken.md"}]}',
    **{f"Twins/{number}.md": "A heron by the [[Broken]] router." for number in range(40)},
}
WORDS = "router heron sopa gengibre quokka filtro gateway".split()


def saved():
    return list(folders.cache().glob("vaults/*/*"))


def answers(root):
    with opened(root) as client:
        listed = client.call("vault_list")
        paths = [line[2:].partition(" — ")[0] for line in listed.splitlines() if line.startswith("- ")]
        return [
            listed,
            client.call("vault_list", overview=True),
            *(client.call("vault_search", query=word, limit=limit) for word in WORDS for limit in (2, 30)),
            *(client.call(tool, path=path) for path in paths[:12] for tool in ("vault_get_note", "vault_backlinks")),
        ]


def without_the_cache(root):
    kept = {file: file.read_bytes() for file in saved()}
    for file in kept:
        file.unlink()
    fresh = answers(root)
    for file, data in kept.items():
        file.write_bytes(data)
    return fresh


@pytest.mark.parametrize("files", [NUMBERED, ORDINARY], ids=["numbered", "ordinary"])
@pytest.mark.slow
def test_answers_are_the_same_with_and_without_it_whatever_changed_between_starts(tmp_path, files):
    root, chance = make(tmp_path / "vault", files | ODD), random.Random(1)
    assert answers(root) == answers(root)
    for turn in range(5):
        edited, deleted, moved = chance.sample(sorted(root.glob("[!.]*/**/*.md")), 3)
        edited.write_text(f"{' '.join(chance.sample(WORDS, 3))} [[{moved.stem}]]", "utf-8")
        deleted.unlink()
        moved.rename(root / f"moved {turn}.md")
        make(root, {".obsidian/app.json": '{"userIgnoreFilters": ["Twins/1"]}' if turn % 2 else "{}"})
        assert without_the_cache(root) == answers(root)


def test_a_second_start_parses_and_indexes_only_what_changed(tmp_path, monkeypatch):
    root, done = make(tmp_path / "vault", ORDINARY | ODD), []
    answers(root)
    before = (root / "Broken.md").stat()
    (root / "Broken.md").write_text(ODD["Broken.md"].replace("router", "quokka"))
    os.utime(root / "Broken.md", ns=(before.st_atime_ns, before.st_mtime_ns))  # the same size and time
    parse, of = catalog.parse, indexing.searched_texts
    monkeypatch.setattr(catalog, "parse", lambda path, *rest: done.append(path) or parse(path, *rest))
    monkeypatch.setattr(indexing, "searched_texts", lambda note: done.append(note.path) or of(note))
    with opened(root) as client:
        assert "Broken.md:4" in client.call("vault_search", query="quokka")
    assert sorted(done) == ["Broken.md", "Broken.md", "Old/Scrap.md"]  # an excluded note is never cached


@posix_only
def test_it_is_private_outside_the_vault_and_rid_of_a_deleted_note(tmp_path):
    root = make(tmp_path / "vault", NUMBERED | {"Zanzibar.md": "---\nwho: xylophonist\n---\nA quokka. [[Okapi]]"})
    secrets = (b"anzibar", b"xylophonist", b"quokka", b"kapi")
    answers(root)
    [file] = saved()
    assert all(secret in file.read_bytes() for secret in secrets)
    assert (stat.S_IMODE(file.stat().st_mode), stat.S_IMODE(file.parent.stat().st_mode)) == (0o600, 0o700)
    (root / "Zanzibar.md").unlink()
    answers(root)
    assert saved() == [file]
    assert not any(secret in file.read_bytes() for secret in secrets)
    assert contents(root) == NUMBERED


def test_a_damaged_or_foreign_one_is_rebuilt(tmp_path, monkeypatch):
    root, chance = make(tmp_path / "vault", NUMBERED), random.Random(2)
    expected = answers(root)
    [file] = saved()
    good = file.read_bytes()
    flipped = (good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :] for at in chance.sample(range(len(good)), 10))
    for damaged in (b"", good[: len(good) // 2], b"\x80\x04N.", *flipped):
        file.write_bytes(damaged)
        assert answers(root) == expected
        assert cache.Cache(root).read().records
    monkeypatch.setattr(cache, "_WRITTEN_BY", ["another version"])
    assert not cache.Cache(root).read().records


def test_a_cache_folder_that_is_unusable_or_in_the_vault_is_done_without(tmp_path, monkeypatch):
    root = make(tmp_path / "vault", NUMBERED)
    expected = answers(root)
    (tmp_path / "file").touch()
    for folder in (tmp_path / "file", root / ".cache"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
        assert answers(root) == expected
    assert contents(root) == NUMBERED


@pytest.mark.slow
def test_servers_load_the_vault_together_after_the_handshake_alone(tmp_path):
    serve = [COMMAND, "serve", "--vault", make(tmp_path / "vault", NUMBERED)]
    with Pipe(serve) as one, Pipe(serve) as other:
        one.handshake()
        other.handshake()
        patience = time.monotonic() + 60
        while not saved() and time.monotonic() < patience:
            time.sleep(0.05)
        assert saved()
        assert one.call("vault_search", query="sopa") == other.call("vault_search", query="sopa")
