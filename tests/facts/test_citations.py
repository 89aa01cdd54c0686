"""Cited files, on real folders."""

import os
import random
import shutil
import time

import pytest
from support import repository

from mini_tars.common.globs import matches
from mini_tars.common.paths import clean_path
from mini_tars.errors import DomainError
from mini_tars.facts import staleness
from mini_tars.facts.anchors import still_said
from mini_tars.facts.staleness import Checkout
from mini_tars.models import staleness_of

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and FIFOs")


@pytest.fixture
def checkout(tmp_path):
    checkout = Checkout(repository(tmp_path / "repo"))
    for path in (".nvmrc", "Makefile", "docs/intro.md", "test/a.py", "src/billing/tax.py", "app/[id]/page.tsx"):
        write(checkout, path, "")
    return checkout


def flag(checkout, seen):
    return staleness_of(checkout.check(seen))


def write(checkout, path, content):
    file = checkout.root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode())


@pytest.mark.parametrize(
    ("pattern", "matched", "unmatched"),
    [
        ("billing", "billing billing/a/b.py", "billings src/billing"),
        ("billing/", "billing/a.py", "billing.py"),
        ("*.py", "a.py src/deep/.a.py", "a.pyc"),
        ("src/*.py", "src/a.py", "src/b/a.py x/src/a.py"),
        ("src/**/a.py", "src/a.py src/b/c/a.py", "src/ba.py"),
        ("src/**", "src/a src/b/c", "srcs/a"),
        ("v?.[a-c][!x]", "v1.by", "v1.bx v1.dy v.by"),
        ("{src,lib/{a,b}}/*.{ts,tsx}", "src/x.ts lib/b/x.tsx", "lib/x.ts src/x.t"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/id/page.tsx app/i/page.tsx"),
        ("**/[user-id]/[[...slug]].*", "a/[user-id]/[[...slug]].ts", "a/u/[[...slug]].ts a/[user-id]/s].ts"),
        ("[a-c]/*.[ch]", "b/x.c", "d/x.c b/x.o"),
        ("{*.py,src/a.ts}", "deep/b.py src/a.ts", "deep/src/a.ts"),
        ("app/[id]/*.tsx", "app/[id]/page.tsx", "app/[no]/page.tsx"),
        ("{a,*[", "{a,b[", "a"),
    ],
)
def test_globs(pattern, matched, unmatched):
    assert [path for path in f"{matched} {unmatched}".split() if matches(pattern, path)] == matched.split()


@pytest.mark.parametrize("piece", ["*a", "{a,a}", "**/", "{*,a}", "{", "["])
def test_a_glob_that_would_backtrack_for_ever_ends(piece):
    assert not matches(piece * 90 + "*b", "a" * 120)


def test_paths_are_stored_in_one_form(checkout):
    for given in ("./src//é.py", "src\\e\u0301.py", str(checkout.root / "src" / "é.py")):
        assert clean_path(given, checkout.root) == "src/é.py"


@pytest.mark.parametrize(
    "path", ["../a", "a/../../b", "~/a", "/a", "C:\\a", "./C:a", ".git/config", "a/.GIT", "a\nb", "", ".", "a" * 501]
)
def test_paths_outside_the_repository_are_refused(checkout, path):
    for root in (checkout.root, None):
        with pytest.raises(DomainError) as refused:
            clean_path(path, root)
        assert refused.value.code == "invalid_path"


@posix_only
def test_only_regular_files_inside_are_read(checkout, tmp_path):
    (tmp_path / "outside").write_text("PORT = 80")
    (checkout.root / "link").symlink_to(tmp_path / "outside")
    os.mkfifo(checkout.root / "pipe")
    write(checkout, "binary", "\0" * 8 + " PORT = 80")
    write(checkout, "large", "PORT = 80".ljust(staleness.MAX_FILE_BYTES + 1))
    with pytest.raises(DomainError):
        clean_path("link", checkout.root)
    assert checkout.paths_in("See ./link and ../outside") == []
    for path in ("link", "pipe", "binary", "large", "docs"):
        assert checkout.held("PORT is 80", path) == ()
        assert flag(checkout, {path: ["90"]}) is None


def test_paths_in_a_text(checkout):
    text = "In `.nvmrc`, (src/billing/tax.py:12), test/a.py::test_x, [it](docs/intro.md), Makefile, app/[id]/page.tsx."
    found = [".nvmrc", "src/billing/tax.py", "test/a.py", "docs/intro.md", "Makefile", "app/[id]/page.tsx"]
    assert checkout.paths_in(text) == found
    assert checkout.paths_in("The docs and the test. See https://example.com/docs/intro.md, /docs or src/.") == ["src"]


def test_absent_paths(checkout):
    assert checkout.absent_paths_in("See src/old.py, `setup.cfg` and docs/api/.") == [
        "src/old.py",
        "setup.cfg",
        "docs/api",
    ]
    innocent = (
        "Node.js and/or React/Next.js https://example.com/a.py example.com/a.html /api/users.json application/json "
        "12/03/2026 docs/new-intro feature/login @scope/name tax.py billing/tax.py ~/notes.md e.g. response.json()"
    )
    assert checkout.absent_paths_in(innocent) == []


@pytest.mark.parametrize(
    ("text", "before", "same", "different"),
    [
        ("Node 20 is pinned", "v20.11.0", ["20", "20.12\r\n"], ["22", "120", "3.20", "200"]),
        ("The limit is 2,000", "2_000", ["2000", "2,000"], ["12_000", "2_000_000"]),
        ("TIMEOUT is 30", "TIMEOUT = 30\nB = 30", ["B=30\nTIMEOUT: int = (\n30\n)"], ["TIMEOUT = 60\nB = 30"]),
        ("The timeout is 30s", "timeout: 30\nb: 30", ['"timeout": "30"'], ["timeout: 60\nb: 30"]),
        ("Call `charge` first", "def charge(): other", ["def charge(x): pass"], ["def recharge(): other"]),
        ("We use postgres", "image: postgres", ["image: 'Postgres'"], ["image: mysql"]),
        ("Mail goes by Zorblat", "import zorblat # mail", ["import zorblat"], ["import other # mail"]),
        ("See conf.txt:12 for CONF", "conf 12", ["nothing"], []),
    ],
)
def test_what_counts_as_a_change(checkout, text, before, same, different):
    write(checkout, "conf.txt", before)
    seen = {"conf.txt": checkout.held(text, "conf.txt")}
    assert all(part in text for anchor in seen["conf.txt"] for part in anchor.split())
    for content in [*same, *different, before]:
        write(checkout, "conf.txt", content)
        assert flag(checkout, seen) == ("changed" if content in different else None), content
    (checkout.root / "conf.txt").unlink()
    assert flag(checkout, seen) == "missing"
    assert checkout.held(text, "conf.txt") is None


def test_remembered_answers_follow_the_disk(checkout):
    write(checkout, ".nvmrc", "20")
    time.sleep(0.1)  # only what is older than a tick of the clock is remembered
    assert flag(checkout, {".nvmrc": ["20"]}) is None
    assert flag(checkout, {"*.sql": []}) == "missing"
    before = (checkout.root / ".nvmrc").stat()
    write(checkout, ".nvmrc", "22")
    os.utime(checkout.root / ".nvmrc", ns=(before.st_atime_ns, before.st_mtime_ns + (os.name == "nt") * 100))
    write(checkout, "src/billing/a.sql", "")
    assert flag(checkout, {".nvmrc": ["20"]}) == "changed"
    assert flag(checkout, {"*.sql": []}) is None


def test_a_glob_is_missing_when_nothing_matches(checkout, monkeypatch):
    write(checkout, "node_modules/x/page.tsx", "")
    assert (checkout.held("", "*.tsx"), checkout.held("", "*.go")) == ((), None)
    shutil.rmtree(checkout.root / "app")
    assert flag(checkout, {"*.tsx": ()}) == flag(checkout, {"app/**": ()}) == "missing"
    monkeypatch.setattr(staleness, "MAX_WALKED", 2)
    assert flag(Checkout(checkout.root), {"*.tsx": ()}) is None


def test_nothing_is_claimed_once_the_repository_is_gone(checkout):
    shutil.rmtree(checkout.root)
    assert flag(checkout, {".nvmrc": ["20"]}) is None


def test_an_edited_text_keeps_the_anchors_that_it_still_says():
    assert still_said(["TIMEOUT", "30", "TIMEOUT 30"], "TIMEOUT is 300") == ("TIMEOUT",)
    assert still_said(["TIMEOUT 30"], "30 s is the TIMEOUT") == ("TIMEOUT 30",)


@pytest.mark.parametrize("seed", range(25))
def test_a_reformat_or_moved_lines_flag_nothing_but_a_new_value_does(checkout, seed):
    chance = random.Random(seed)
    settings = {f"LIMIT_{letter}": chance.choice([5, 30, 2000]) for letter in "ABCDEFGH"}

    def rewrite(forms):
        lines = [chance.choice(forms).format(name, value) for name, value in settings.items()]
        lines += ["# a remark", f"OTHER = {chance.randrange(99)}"]
        chance.shuffle(lines)
        write(checkout, "conf.py", chance.choice(["\n", "\r\n", "\n\n"]).join(lines))

    one_line = ["{} = {}", "{}={:_}", '\t"{}": "{}",', "'{}' : '{}'", "{}: int = {}"]
    rewrite(one_line)
    name = chance.choice(list(settings))
    seen = {"conf.py": checkout.held(f"{name} is {settings[name]:,}", "conf.py")}
    for _ in range(5):
        rewrite([*one_line, "{} = (\n    {}\n)"])
        assert flag(checkout, seen) is None
    settings[name] += 1
    rewrite(one_line)
    assert flag(checkout, seen) == "changed"
