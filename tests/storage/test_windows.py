"""What Windows does differently, as far as any system can show it."""

import os
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest
from support import posix_only

from mini_tars.common import files, git
from mini_tars.storage.connections import address_of


def test_the_address_of_a_database_names_no_host():
    assert address_of(PureWindowsPath(r"\\server\share\a b.db"), "ro") == "file:////server/share/a%20b.db?mode=ro"
    assert address_of(PureWindowsPath(r"C:\data\m#.db"), "rw") == "file:///C:/data/m%23.db?mode=rw"


@posix_only  # where //tmp/x is /tmp/x, and so can stand for a share
def test_sqlite_opens_the_address_of_a_share(service, db):
    service.remember("shared")
    with closing(sqlite3.connect(address_of(PureWindowsPath(f"/{db}"), "ro"), uri=True)) as connection:
        assert connection.execute("SELECT text FROM facts").fetchall() == [("shared",)]


@posix_only  # where these entries of PATH do what Windows does unasked
@pytest.mark.parametrize("entry", [".", ""])
def test_a_git_in_the_working_directory_is_not_run(tmp_path, monkeypatch, entry):
    (tmp_path / "git").write_text("#!/bin/sh\necho planted\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", entry, prepend=os.pathsep)
    assert git.run(tmp_path, "--version").output.startswith("git version")
    monkeypatch.setenv("PATH", entry)
    assert git.run(tmp_path, "--version").status is None


def test_replacing_an_open_file_is_tried_again_but_not_for_ever(tmp_path, monkeypatch):
    replace, refusals_left = os.replace, 2

    def replace_once_closed(source, target):
        nonlocal refusals_left
        if refusals_left:
            refusals_left -= 1
            error = PermissionError(13, "in use")
            error.winerror = 32
            raise error
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_once_closed)
    monkeypatch.setattr(files.time, "sleep", lambda _: None)
    files.write_private(tmp_path / "note", b"first")
    refusals_left = 100
    with pytest.raises(PermissionError):
        files.write_private(tmp_path / "note", b"second")
    assert (tmp_path / "note").read_bytes() == b"first"
    assert list(tmp_path.glob("*.tmp")) == []
