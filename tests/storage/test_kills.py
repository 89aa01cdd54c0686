"""A short run of the script that kills writers, backups and restores."""

import json
import shutil
import subprocess
import sys

import pytest
from support import ROOT

from evals import kills


@pytest.mark.skipif(sys.platform != "linux", reason="needs SQLite to survive a fork")
@pytest.mark.slow
def test_no_acknowledged_write_is_lost():
    command = [sys.executable, "-m", "evals.kills", "--kills", "60", "--writers", "4"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    result = json.loads(done.stdout)
    assert result["kills"] == 60
    assert result["acknowledged"] > 0
    assert [result[key] for key in ("lost", "ids_reused", "damaged_files", "errors")] == [0] * 4, done.stderr


def test_the_count_tells_a_lost_write_from_one_set_aside(service, db):
    service.remember("Kept")
    service.remember("Undone")
    shutil.copyfile(db, db.parent / "copy")
    service.forget(2)
    (db.parent / "copy").rename(f"{db}.aside-20260101T000000")
    result = kills.count(db, ["7 wrote 1 Kept", "7 wrote 2 Undone", "8 wrote 2 Lost", "9 began restore"], [9])
    keys = ("acknowledged", "rolled_back_and_set_aside", "lost", "ids_reused", "kills_in_a_restore")
    assert [result[key] for key in keys] == [3, 1, 1, 1, 1]
