"""`learn` gives the person's own prose from this repository's past conversations, and nothing else."""

import json

import pytest
from support import git, over_stdio, refused, repository, run, snapshot, sql

CODE = "".join(f"    total += price[{number}] * rate;\n" for number in range(20))


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


@pytest.fixture
def transcript(tmp_path):
    def write(name, *records):
        file = tmp_path / "home" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
        return file

    return write


def claudes(folder, text, day="01", **more):
    stamp = f"2026-03-{day}T15:00:00Z"
    return {"type": "user", "message": {"content": text}, "cwd": str(folder), "timestamp": stamp, **more}


def learnt(folder, *flags):
    return json.loads(run("learn", "--json", *flags, cwd=folder).out)


def texts(folder, *flags):
    return [prompt["data"]["text"] for prompt in learnt(folder, *flags)["prompts"]]


def test_it_gives_this_repositorys_and_its_worktrees_newest_first_each_wording_once(shop, transcript, tmp_path):
    git(shop, "worktree", "add", "-q", tmp_path / "side")
    first = claudes(shop, "Use pnpm.", uuid="a")
    others = claudes(repository(tmp_path / "blog"), "Blog."), claudes(repository(shop / "vendor"), "Vendored.")
    transcript(".claude/projects/a/1.jsonl", first, claudes(shop / "src", "No emoji.", "02"), *others)
    transcript(".claude/projects/b/fork.jsonl", first, claudes(tmp_path / "side", "use  pnpm", "03"))
    before = snapshot(tmp_path / "home")
    assert run("learn", cwd=shop).out.endswith('\n\n2026-03-03 ×2 "use  pnpm"\n2026-03-02 "No emoji."\n')
    assert texts(shop, "--since", "2026-03-03") == ["use  pnpm"]
    assert texts(shop, "--client", "codex") == []
    assert snapshot(tmp_path / "home") == before
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("typed", "given"),
    [
        ("<system-reminder>Added.</system-reminder>Use tabs.", "Use tabs."),
        ("<hook_context>#1 fact</hook_context>\n\nUse tabs.", "Use tabs."),
        ("<command-name>/compact</command-name>\n  <command-args></command-args>", None),
        ("<bash-stdout>ok</bash-stdout><bash-stderr>no</bash-stderr>", None),
        ("<task-notification>Done.</task-notification>", None),
        ("[Request interrupted by user]", None),
        ("/compress", None),
        ([{"type": "tool_result", "content": "Output."}], None),
        ([{"type": "image"}, {"type": "text", "text": "Like this."}], "Like this."),
        (f"Never do this:\n```\n{CODE}```\nIt is slow.", "Never do this:\n[…]\nIt is slow."),
        (f"Why does it fail?\n{CODE}", "Why does it fail?\n[…]"),
        (CODE, None),
        ("Run ```make check``` first, and use <my-button>.", "Run ```make check``` first, and use <my-button>."),
        ("Log in with DB_PASSWORD=Tr0ub4dor3xQ9 today.", "Log in with DB_PASSWORD=*** today."),
        ("a " * 745 + "ghp_" + "aB3d" * 9, "a " * 745 + "***"),
        ("Half of a character: \ud83d", "Half of a character: \ufffd"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_only_the_persons_prose_is_given(shop, transcript, typed, given):
    transcript(".claude/projects/a/1.jsonl", claudes(shop, typed))
    assert texts(shop) == ([given] if given else [])


def test_what_a_program_wrote_and_what_is_unknown_is_passed_over(shop, transcript):
    by_programs = [claudes(shop, "No.", **{mark: True}) for mark in ("isSidechain", "isMeta", "isCompactSummary")]
    odd = [7, ["user"], {"type": "user", "message": 3}, claudes("relative", "No."), claudes(shop, "x" * 9 * 2**20)]
    file = transcript(".claude/projects/a/1.jsonl", *by_programs, *odd, claudes(shop, "Yes."))
    file.write_bytes(b'\xff"user"\n' + file.read_bytes() + b'{"type": "user", "mess')
    transcript(".codex/sessions/2026/03/01/rollout-a.jsonl", {"a later": "format"})
    assert texts(shop) == ["Yes."]
    assert (
        "gave nothing, because they were not used here or their format has changed: codex."
        in run("learn", cwd=shop).out
    )


def test_a_subagents_prompts_are_not_the_persons(shop, transcript, tmp_path):
    item = {"payload": {"type": "item_completed", "item": {"type": "UserMessage", "content": [{"text": "No."}]}}}
    transcript(
        ".codex/sessions/2026/03/01/rollout-a.jsonl", {"payload": {"cwd": str(shop), "source": {"subagent": 1}}}, item
    )
    message = {"type": "user.message", "data": {"content": "Yes."}}
    transcript(
        ".copilot/session-state/s1/events.jsonl", message, message | {"agentId": "a", "data": {"content": "No."}}
    )
    sql(tmp_path / "home/.copilot/session-store.db", f"CREATE TABLE sessions AS SELECT 's1' AS id, '{shop}' AS cwd")
    assert texts(shop) == ["Yes."]


@pytest.mark.slow
def test_the_portions_fit_a_reply_and_together_have_everything(shop, transcript):
    typed = [f"Regra número {number}: " + "ação " * 20 + "fim" for number in range(600)]
    transcript(".claude/projects/a/1.jsonl", *(claudes(shop, text) for text in typed))
    given, offset = [], 0
    while offset is not None:
        assert len(run("learn", "--offset", offset, cwd=shop).stdout) < 25_000
        given += texts(shop, "--offset", offset)
        offset = learnt(shop, "--offset", offset)["next_offset"]
    assert given == typed[::-1]


@pytest.mark.parametrize("flags", [("--offset", "-1"), ("--offset", "x"), ("--client", "cursor")])
def test_a_bad_argument_is_refused(flags):
    refused("invalid_argument", "learn", *flags)


@pytest.mark.slow
def test_the_prompt_gives_the_same_text(shop, transcript):
    transcript(".claude/projects/a/1.jsonl", claudes(shop, "Use pnpm."))
    with over_stdio(cwd=shop) as session:
        assert session.prompt("learn") == run("learn", cwd=shop).out.strip()
