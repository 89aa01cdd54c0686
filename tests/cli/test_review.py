import json
import shlex

import pytest
from mcp import MCPError
from support import over_stdio, posix_only, repository, run, snapshot

from mini_tars.facts.time_bound import is_time_bound


def reviewed(*flags, **options):
    return json.loads(run("review", "--json", *flags, **options).out)


def listed(reply):
    return [(item["reason"], *(fact["id"] for fact in item["facts"])) for item in reply["items"]]


def prompt(session, name="review", **arguments):
    [message] = session._portal.call(session.client.get_prompt, name, arguments).messages
    task, _, portion = message.content.text.rpartition("\n\n")
    return task, json.loads(portion) if task else portion


@pytest.mark.slow
def test_a_review_is_settled_through_the_tools(tmp_path, db):
    shop = repository(tmp_path / "shop")
    (shop / ".nvmrc").write_text("20\n")
    texts = [
        "Node 20 is pinned in .nvmrc",
        "Invoices are rendered by src/billing/pdf.py",
        "The cache TTL is 30 seconds",
        "The cache TTL is 90 seconds",
        "Deploy freeze until Friday",
    ]
    with over_stdio("--project", "auto", cwd=shop) as session:
        for text in texts:
            session.call("remember", text=text)
        (shop / ".nvmrc").write_text("22\n")
        before = snapshot(db.parent)
        reply, (task, portion) = reviewed(cwd=shop), prompt(session)
        assert listed(reply) == listed(portion) == [("stale", 1), ("absent_path", 2), ("pair", 3, 4), ("time_bound", 5)]
        assert reply["items"][1]["data"] == {"paths": ["src/billing/pdf.py"]}
        assert reply["without_keywords"] == len(portion["needing_keywords"]) == 5
        assert "keep_history" in task
        assert not any(text in task for text in texts)
        shown = run("review", cwd=shop).out
        assert all(each in shown for each in [*texts, "mini-tars retire 3\n", "mini-tars edit 5 --expires DATE\n"])
        assert listed(reviewed(cwd=tmp_path)) == [("pair", 3, 4), ("time_bound", 5)]
        assert snapshot(db.parent) == before

        session.call("remember", text=texts[3], keywords=["expiry"])
        session.call("remember", text=texts[4], keywords=["release"], expires="2999-01-01")
        session.call("remember", text="Node 22 is pinned in .nvmrc", keywords=["runtime"], supersedes=1)
        for fact_id in (2, 3):
            session.call("forget", id=fact_id, keep_history=True)
        assert prompt(session) == ("", "Nothing needs a look.")


def test_pairs_stay_within_a_project_and_leave_out_what_is_linked(service):
    service.remember("The cache TTL is 30 seconds", project="a")
    service.remember("The cache TTL is 90 seconds", project="b")
    service.remember("Commit messages are written in English", project="a")
    service.remember("Commit messages are written in Portuguese", date="2020-01-01")
    old = service.remember("The staging port is 8080", project="b")
    service.remember("The staging port is 9090", project="b", supersedes=old, date="2999-01-01")
    assert listed(reviewed()) == listed(reviewed("--project", "a")) == [("pair", 4, 3)]
    assert listed(reviewed("--project", "b")) == []


OTHER_FACTS = ["Invoices are sent by email", "Releases are tagged by Ana", "The office closes in August"]


def pairs_among(service, *texts):
    for text in (*texts, *OTHER_FACTS):
        service.remember(text)
    return listed(reviewed())


@pytest.mark.parametrize(
    "texts",
    [
        ("Run the database migrations before deploying", "Before a deploy, always run database migrations"),
        ("Uploads are limited to 25 MB", "Uploads are limited to 100 MB"),
        ("A merge needs two approvals", "A merge needs three approvals"),
        ("Sessions are stored in Redis", "Sessions are stored in Memcached"),
        ("We use npm to install packages", "We use pnpm to install packages"),
        ("O backup roda no Jenkins", "O backup agora roda no GitLab"),
        ("MAX_RETRIES is 3 in src/net/client.py", "MAX_RETRIES is 5 in src/net/client.py"),
        ("The connection string is read from DB_URL", "The connection string is read from `DATABASE_URL`."),
    ],
)
def test_a_repeat_or_a_differing_name_or_number_is_a_pair(service, texts):
    assert pairs_among(service, *texts) == [("pair", 1, 2)]


@pytest.mark.parametrize(
    "texts",
    [
        ("The search cluster runs in Frankfurt", "The search cluster is monitored"),
        ("The payment webhook is retried 5 times", "The payment webhook is signed"),
        ("MAX_RETRIES is 3 in src/net/client.py", "MAX_REDIRECTS is 5 in src/net/client.py"),
        ("Proxies are read in src/net/client.py", "Cookies are dropped in src/net/client.py"),
    ],
)
def test_facts_that_only_share_a_subject_are_no_pair(service, texts):
    for text in (texts[0], *OTHER_FACTS):
        service.remember(text)
    assert [fact.id for fact in service.reads.similar(service.writes.record(service.writes.draft(texts[1])))] == [1]
    assert listed(reviewed()) == []


def test_every_version_of_one_sentence_is_paired(service):
    texts = [f"The cache TTL is {number} seconds" for number in (30, 60, 90)]
    assert sorted(pairs_among(service, *texts)) == [("pair", 1, 2), ("pair", 1, 3), ("pair", 2, 3)]


def test_pairs_are_bounded_and_found_among_more_facts_than_are_asked_about(service, monkeypatch):
    for number in range(60):
        service.remember(f"Worker w{number} reads q{number}")
        if number in (25, 35):
            service.remember(f"Thumbnails of uploaded product photos are cropped square, {number} pixels wide")
    with monkeypatch.context() as patch:
        patch.setattr("mini_tars.facts.index._MOST_ASKED", 4)
        assert [fact.id for fact in service.reviews.of().findings[0].facts] == [27, 38]
    reply = reviewed()
    assert len(set(listed(reply))) == len(reply["items"]) == 50
    assert reply["truncated"]


@posix_only
def test_commands_carry_the_database_and_no_stored_text(tmp_path):
    other = tmp_path / "my facts.db"
    run("remember", "Skip $(reboot) \x1b[2J for now", "--db", other)
    assert "\x1b" not in run("review", "--db", other).out
    edit, retire = reviewed("--db", other)["items"][0]["commands"]
    assert shlex.split(edit) == ["mini-tars", "edit", "1", "--expires", "DATE", "--db", str(other)]
    run(*shlex.split(retire)[1:])
    assert run("review", "--db", other).out == "Nothing needs a look.\n"


def test_a_missing_database_stays_missing(db):
    assert reviewed()["items"] == []
    assert not db.exists()


@pytest.mark.slow
def test_the_prompt_comes_in_portions_and_refuses_bad_arguments(service):
    for number in range(25):
        service.remember("Frozen this sprint. " + "word " * 390, project=f"p{number}")
    with over_stdio() as session:
        offered, _learn = session._portal.call(session.client.list_prompts).prompts
        assert [(each.name, each.required) for each in offered.arguments] == [("project", False), ("offset", False)]
        seen = []
        for _ in range(3):
            task, portion = prompt(session, offset=str(len(seen)))
            seen += listed(portion)
            assert len(task) + len(json.dumps(portion)) < 40_000
            assert ("`offset`" in task) == (len(seen) < 25)
        assert seen == [("time_bound", number) for number in range(1, 26)]
        assert listed(prompt(session, project="p3", offset="")[1]) == [("time_bound", 4)]
        for wrong in ({"name": "tidy"}, {"offset": "x"}, {"offset": "-1"}, {"page": "2"}, {"project": "p" * 5000}):
            with pytest.raises(MCPError) as caught:
                prompt(session, **wrong)
            assert caught.value.code == -32602


PASSING = """Freeze until Friday|Ana está fora esta semana|Use npm for now|No refactors this sprint|Congelado até sexta
Off until March 3|Válido até 15/03|Paused until the end of the month|Por enquanto, sem cache|Held until 2026-10-09
Férias até dia 20|Always lint. Freeze until next week"""
LASTING = """No deploys on Fridays|Anexos de até 20 MB|Retry until it passes|Open Monday through Friday|Até dez itens
Atende de segunda até sexta|Pague até dia 5 de cada mês|Blocks until set|Tente até a segunda tentativa"""


@pytest.mark.parametrize(("texts", "expected"), [(PASSING, True), (LASTING, False)], ids=["passing", "lasting"])
def test_time_bound_wording(texts, expected):
    assert [text for text in texts.replace("\n", "|").split("|") if is_time_bound(text) != expected] == []
