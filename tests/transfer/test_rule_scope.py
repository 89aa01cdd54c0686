"""The files that a rule applies to: many paths, negations, brackets, and globs that are too complex."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from support import COMMAND, exported, refused, repository, run
from vaults import make

from mini_tars.common import globs

NESTED = "{a," * 114 + "*.b" + "}" * 114


@pytest.fixture
def shop(tmp_path):
    return repository(make(tmp_path / "shop", {"src/a.ts": "", "src/gen/b.ts": "", "app/[id]/page.tsx": ""}))


def bring(shop, paths):
    """Import one rule with these paths. Returns the summary, and the files of its fact."""
    listed = "".join(f'  - "{path}"\n' for path in paths)
    make(shop, {".claude/rules/a.md": f"---\npaths:\n{listed}---\nWrap errors."})
    summary = run("import", "--rules", cwd=shop).out
    [fact] = exported()["facts"]
    return summary, fact.get("files", [])


def is_offered(shop, path):
    event = {"hook_event_name": "PostToolUse", "cwd": str(shop), "tool_name": "Read", "tool_input": {"file_path": path}}
    hook = Path(COMMAND).with_name("mini-tars-hook")
    return b"Wrap errors." in subprocess.run([hook], input=json.dumps(event).encode(), capture_output=True).stdout


def test_paths_past_the_tenth_keep_their_released_form(shop):
    paths = [f"src/{letter}.ts" for letter in "abcdefghijk"]
    assert bring(shop, paths)[1] == [*paths[:9], "{src/j.ts,src/k.ts}"]


def test_many_long_paths_are_all_cited(shop):
    paths = [f"packages/billing-service/src/handlers/file-{number:02}.ts" for number in range(22)]
    make(shop, dict.fromkeys(paths, ""))
    assert "Skipped" not in bring(shop, paths)[0]
    assert is_offered(shop, paths[-1]) and not is_offered(shop, paths[0].replace("00", "22"))
    assert run("import", "-", "--db", shop / "copy.db", stdin=run("export", "-").stdout)


def test_paths_that_cannot_fit_give_way_to_their_folders(shop):
    summary, files = bring(shop, [f"packages/{number % 2}/handlers/file-{number}.ts" for number in range(300)])
    assert "cite their folders" in summary and files == ["packages/0/handlers", "packages/1/handlers"]


@pytest.mark.parametrize("seed", range(10))
def test_packed_paths_cite_what_the_written_ones_do(shop, seed):
    chance = random.Random(seed)
    forms = ["src/module-number-{0}/**/*.{{ts,tsx}}", "*.e{0}", "app/[id]/{0}.ts", "!src/module-number-{0}/gen", "d{0}"]
    paths = [chance.choice(forms).format(chance.randrange(20)) for _ in range(chance.randrange(11, 90))]
    files = bring(shop, paths)[1]
    assert len(files) <= 10 and max(map(len, files)) <= 500
    reads = ["src/module-number-{}/a.ts", "src/module-number-{}/gen/a.ts", "a/b.e{}", "app/[id]/{}.ts", "d{}/a"]
    for path in (form.format(number) for form in reads for number in range(20)):
        assert globs.any_covers(files, path) == globs.any_covers(paths, path), path


@pytest.mark.parametrize("paths", [["**/*.ts", "!src/gen/**"], ["!./src/gen", "src/**"]])
def test_a_negation_leaves_files_out(shop, paths):
    bring(shop, paths)
    assert is_offered(shop, "src/a.ts") and not is_offered(shop, "src/gen/b.ts")
    shutil.rmtree(shop / "src" / "gen")
    assert "stale" not in run("list", "--json", cwd=shop).out


def test_brackets_around_a_name_are_that_name(shop):
    bring(shop, ["app/[id]/page.tsx"])
    assert is_offered(shop, "app/[id]/page.tsx") and not is_offered(shop, "app/i/page.tsx")


@pytest.mark.parametrize("glob", [NESTED, "{a,b}" * 8, "*a" * 51])
def test_a_complex_glob_is_refused_unless_an_export_holds_it(shop, tmp_path, glob):
    assert "too complex" in refused("invalid_path", "remember", "Wrap errors.", "--files", glob, cwd=shop)
    summary, files = bring(shop, [glob, "src/{a,{b,c}}.ts"])
    assert "too complex" in summary and files == ["src/{a,{b,c}}.ts"]
    export = exported()
    export["facts"][0] |= {"files": [glob], "seen": {"repository": "shop", "held": {glob: []}}}
    run("import", "-", "--db", tmp_path / "old.db", stdin=json.dumps(export).encode())
    assert json.loads(run("list", "--json", "--db", tmp_path / "old.db", cwd=shop).out)["results"][0]["data"]["files"]


def test_a_hook_checks_a_globs_folder_and_walks_no_tree(shop, monkeypatch):
    run("remember", "Wrap errors.", "--project", "auto", "--files", '["**/*.{ts,tsx}", "src/gen/*.ts"]', cwd=shop)
    walked, scandir = [], os.scandir
    with monkeypatch.context() as patched:
        patched.setattr(os, "scandir", lambda path: walked.append(str(path)) or scandir(path))
        assert "stale" not in run("brief", cwd=shop).out
    assert not [path for path in walked if path.startswith(str(shop))]
    shutil.rmtree(shop / "src" / "gen")
    assert "src/gen/*.ts is gone" in run("brief", cwd=shop).out
