"""Finding a fact by words that it does not have: keywords, tags and the thesaurus."""

import pytest
from support import ROOT, found, run
from vaults import opened

PNPM = "We use pnpm, never npm."


def first(service, query, **options):
    return next(((fact.text, hit.weak_match) for fact, hit in service.search(query, **options)), None)


def test_keywords_and_tags_find_a_fact_and_weigh_less_than_its_text(client):
    client.call("remember", text="Ask Ines first.", keywords=["zebra crossing"], tags=["okapi"])
    client.call("remember", text="The old mural by the door shows a zebra and an okapi.")
    assert client.texts("search", query="crossing") == ["Ask Ines first."]
    for word in ("zebra", "okapi"):
        assert [fact["id"] for fact in client.call("search", query=word)["results"]] == [2, 1]
    assert "Ask Ines" in run("search", "horse", "--keywords", "crossing").out


def test_a_searchs_keywords_are_alternatives(service):
    service.remember("Quorbles are flushed at noon.")
    assert found(service, "when is the purge?", keywords=["quorble", "zzz"]) == ["Quorbles are flushed at noon."]
    assert first(service, "quorbles flushed", keywords=list("klmnpqrs"))[1] is False
    assert first(service, "what is it?", keywords=["quorble"]) is not None


def test_a_note_is_found_by_keywords_and_by_the_thesaurus(tmp_path):
    with opened(tmp_path / "vault", {"a.md": PNPM, "b.md": "Quorbles."}) as client:
        assert "a.md:1" in client.call("vault_search", query="package manager")
        assert "b.md:1" in client.call("vault_search", query="purge", keywords=["quorble"])


@pytest.mark.parametrize(
    ("text", "query"),
    [
        (PNPM, "which package manager?"),
        (PNPM, "qual gerenciador de pacotes usamos?"),
        ("O gerenciador de pacotes fica no servidor.", "package managers"),
        ("Invoices are kept in PostgreSQL.", "postgres"),
        ("Invoices are kept in PostgreSQL.", "which database?"),
        ("Işık owns the icons.", "ışık"),
        ("Mark releases with 🚀.", "🚀"),
        ("Will owns the icons.", "Will"),
        ("Will owns the icons.", "who is will?"),
        ("Will owns the icons.", "what does Will own?"),
    ],
)
def test_a_strong_match(service, text, query):
    service.remember("We will paint the shed.")
    service.remember(text)
    assert first(service, query) == (text, False)


def test_a_true_match_outranks_a_synonym(service):
    service.remember("Compile twice.", "2026-02-01")
    service.remember("On the old machines in the basement, we always build with the lights off.", "2026-01-01")
    assert [fact.id for fact, _ in service.search("build")] == [2, 1]


@pytest.mark.parametrize("query", ["do we use MySQL?", "do we keep the billing invoices in a mysql database?"])
@pytest.mark.parametrize("keywords", [None, ["database", "sql", "postgres", "billing storage", "banco de dados"]])
def test_one_product_never_answers_for_another(service, query, keywords):
    service.remember("We use the PostgreSQL database to keep billing invoices.", keywords=keywords)
    assert first(service, query, keywords=keywords)[1] is True


@pytest.mark.parametrize(("text", "query"), [("The portal is down", "port"), ("The cartel left", "car")])
def test_a_short_beginning_is_no_strong_match(service, text, query):
    service.remember(text)
    assert first(service, query) in (None, (text, True))


def test_a_correction_answers_for_the_subject_that_it_inherits(service):
    old = service.remember("Quorbles use Auth0 on port 8123.")
    service.remember("We moved from Auth0 to Clerk.", supersedes=old)
    assert first(service, "how do we do quorbles?") == ("We moved from Auth0 to Clerk.", False)
    assert first(service, "8123")[1] is True


def test_a_change_that_nobody_linked_is_offered_and_comes_beside_the_old_fact(client):
    client.call("remember", text="Quorbles use Zentrix.", date="2026-01-01")
    client.call("remember", text="Zentrix has a blue logo with two long wavy stripes.", date="2026-01-02")
    assert client.call("remember", text="We moved from Zentrix to Blip.")["similar"][0]["id"] == 1
    assert client.texts("search", query="quorbles") == ["Quorbles use Zentrix.", "We moved from Zentrix to Blip."]
    for options in ({"limit": 1}, {"until": "2026-01-03"}, {"as_of": "2026-01-03"}):
        assert client.texts("search", query="quorbles", **options) == ["Quorbles use Zentrix."]


def test_two_common_words_of_a_project_make_no_offer(client):
    client.call("remember", text="The player radius is read from the prefab collider")
    assert "similar" not in client.call("remember", text="The health bar is drawn above the player prefab")


def test_the_prompt_hook_uses_the_thesaurus(service):
    service.remember(PNPM)
    assert [fact.text for fact in service.offers.for_prompt("which package manager?")] == [PNPM]


def test_the_thesaurus_keeps_its_format():
    for name, colons in (("synonyms.txt", 0), ("kinds.txt", 1)):
        for line in (ROOT / "src/mini_tars/search/language" / name).read_text("utf-8").splitlines():
            assert line.startswith("#") or (line == line.lower() and line.count(":") == colons and "," in line), line


def test_a_rival_product_in_the_same_place_is_offered_as_a_changed_decision(client):
    client.call("remember", text="We deploy to Heroku on Fridays.")
    client.call("remember", text="Marketing pays for Netlify.")
    reply = client.call("remember", text="We deploy to Fly.io on Tuesdays.")
    assert [fact["id"] for fact in reply["similar"]] == [1]
