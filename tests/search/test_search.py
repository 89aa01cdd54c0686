"""What developers really write, and what search makes of it."""

import unicodedata
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import found

from mini_tars.search.language.periods import split_period
from mini_tars.service import Service
from mini_tars.store import Store

TODAY = date(2026, 9, 16)  # a Wednesday


@pytest.fixture
def memory(db):
    """Stores texts, or (text, date) pairs, and returns the service."""
    with Store(db) as store:
        service = Service(store, clock=lambda: datetime(2026, 9, 16, 15, tzinfo=UTC))

        def fill(*facts):
            for fact in facts:
                service.remember(*((fact,) if isinstance(fact, str) else fact))
            return service

        yield fill


@pytest.mark.parametrize("query", ["de a o", '"', "*", "a AND (b", "", "\x00", "' OR 1=1 --"])
def test_punctuation_and_stop_words_find_nothing_and_raise_nothing(memory, query):
    assert found(memory("A caixa d'água fica no telhado de trás."), query) == []


def test_any_query_is_answered(memory):
    service = memory("May 2026 release: v1.2 of src/main.py", "数据库 🌱", "the")
    pieces = ["in", "may", "31", "de", "fevereiro", "0000", "2026-13", "00/00/2026", "999", "years", "ago", "next", "-"]

    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=8), max_size=8).map(" ".join))
    def check(query):
        scores = [hit.score for _, hit in service.search(query)]
        assert scores == sorted(scores, reverse=True)
        assert all(score > 0 for score in scores)

    check()


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("A caixa d'água vazou.", ["d'água", "agua", "d’agua"]),
        ("A manutenção é mensal.", ["manutencao", "MANUTENÇÕES", unicodedata.normalize("NFD", "manutenção")]),
        ("Os papéis e as mensagens são configuráveis.", ["papel", "mensagem", "configuravel", "configuração"]),
        ("O cão comeu o pão do plano Pro.", ["cães", "paes", "Pro"]),
        ("Migramos as tabelas ontem.", ["migrar", "migracao", "tabela"]),
        ("She wrote the retrying policies.", ["write", "retries", "policy"]),
        ("Totals come from parseInvoice().", ["invoice", "parse_invoice", "parseInvoice", "parseinvoice"]),
        ("Set MAX_RETRY_COUNT to five.", ["retry", "maxRetryCount", "max_retry_count"]),
        ("Broken since a3f9c2d81b in 3.11.7.", ["a3f9c2d", "3.11"]),
        ("我们的数据库是分片的", ["数据库", "库"]),
        ("本番のデプロイは金曜日", ["デプロイ"]),
        ("데이터베이스는 서울에 있다", ["데이터베이스"]),
        ("Развертывание идёт по пятницам", ["развертывание", "развёртывания"]),
        ("डेटाबेस मुंबई में है", ["डेटाबेस"]),
    ],
)
def test_a_fact_is_found_by_other_forms_of_its_words(memory, text, queries):
    service = memory("Lunch is at noon.", text, "O almoço é ao meio-dia.")
    assert {query: found(service, query) for query in queries} == {query: [text] for query in queries}


def test_each_short_name_version_ticket_and_path_finds_its_own_fact_first(memory):
    facts = {
        "go": "We go home early.",
        "C": "The driver is written in C.",
        "C++": "The engine is written in C++.",
        "C#": "The editor is written in C#.",
        "Go": "The gateway service that fronts the public cluster is written in Go.",
        "R": "The reports are written in R.",
        "net": "Net revenue is reported monthly.",
        ".NET": "The old billing system runs on .NET these days.",
        "v1.2": "Exports arrived in v1.2.",
        "v2.1": "Exports changed in v2.1.",
        "PROJ-412": "PROJ-412 is about the login.",
        "PROJ-421": "PROJ-421 is about the logout.",
        "OPS-412": "OPS-412 is about a proj file.",
        "src/app/main.py": "The entry point is src/app/main.py.",
        "src/main/app.py": "The settings are in src/main/app.py.",
        "main.py": "Keep main.py short.",
        "IT": "Ask IT for a laptop.",
        "parseInvoice": "Call parseInvoice() for totals.",
        "parse_invoice": "Call parse_invoice() for totals.",
    }
    service = memory(*facts.values())
    assert {query: found(service, query)[0] for query in facts} == facts


@pytest.mark.parametrize(
    ("query", "loose"),
    [("kuberntes", "Kubernetes."), ("postgres", "PostgreSQL."), ("recieve", "Receive."), ("dev", "Developers.")],
)
def test_typos_and_beginnings_are_found(memory, query, loose):
    assert found(memory(loose, "Nothing alike."), query) == [loose]


@pytest.mark.parametrize(("query", "loose"), [("kuberntes", "Kubernetes."), ("postgres", "PostgreSQL.")])
def test_a_look_alike_ranks_below_any_exact_match(memory, query, loose):
    exact = " ".join(f"filler{number}" for number in range(150)) + f" {query}"
    assert found(memory(loose, exact, "Nothing alike."), query) == [exact, loose]


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("em março", "2026-03-01", "2026-03-31"),
        ("em marco", "2026-03-01", "2026-03-31"),
        ("the outage in may", "2026-05-01", "2026-05-31"),
        ("on 7 May 2023", "2023-05-07", "2023-05-07"),
        ("May 7th, 2023", "2023-05-07", "2023-05-07"),
        ("dia 1º de maio de 2023", "2023-05-01", "2023-05-01"),
        ("on 2026-02-03", "2026-02-03", "2026-02-03"),
        ("25/12/2025", "2025-12-25", "2025-12-25"),
        ("em 2024", "2024-01-01", "2024-12-31"),
        ("last week", "2026-09-07", "2026-09-13"),
        ("na semana passada", "2026-09-07", "2026-09-13"),
        ("no mês passado", "2026-08-01", "2026-08-31"),
        ("neste mês", "2026-09-01", "2026-09-30"),
        ("ontem", "2026-09-15", "2026-09-15"),
        ("last Friday", "2026-09-11", "2026-09-11"),
        ("há dois meses", "2026-07-01", "2026-07-31"),
        ("in the last 10 days", "2026-09-06", "2026-09-16"),
        ("next month", "2026-10-01", "2026-10-31"),
        ("on February 29", "2024-02-29", "2024-02-29"),
        ("em 29 de fevereiro", "2024-02-29", "2024-02-29"),
    ],
)
def test_times_are_read_in_both_languages(question, first, last):
    assert split_period(question, TODAY)[2][-1] == (date.fromisoformat(first), date.fromisoformat(last))


@pytest.mark.parametrize(
    "question",
    [
        *("the build may fail", "May I deploy?", "May 2 workers share it?", "all 3 may fail", "o que o Marco disse"),
        *("a tarefa de Marco", "o marco do projeto", "set the timeout", "Rio de Janeiro", "port 2024", "PROJ-2024-10"),
    ],
)
def test_words_that_only_look_like_times_are_not(question):
    assert split_period(question, TODAY)[2] == []


def test_time_is_a_boost_and_never_a_filter(memory):
    march, august = "Deploy travou no proxy.", "Deploy travou no banco."
    service = memory((march, "2026-03-10"), ("Almoço marcado.", "2026-03-11"), (august, "2026-08-10"))
    assert found(service, "deploy em março") == [march, august]
    assert found(service, "deploy no mês passado") == found(service, "deploy em janeiro") == [august, march]
    assert found(service, "e no mês passado?") == [august]


def test_an_everyday_verb_does_not_hide_the_facts_of_the_time_asked_about(memory):
    service = memory(("Deploys happen on Tuesdays.", "2026-03-10"), ("The proxy was replaced.", "2026-09-09"))
    answer = service.search("what happened last week?")
    assert [(fact.id, hit.weak_match) for fact, hit in answer] == [(2, True), (1, True)]


def test_a_hyphen_or_an_everyday_word_does_not_mislead_the_weak_flag(memory):
    service = memory("The frontend is written in TypeScript.", "Logs are kept for 30 days.")
    assert not service.search("front-end")[0][1].weak_match
    assert service.search("what is the deployment day?")[0][1].weak_match


def test_a_time_to_come_finds_the_fact_that_names_it(memory):
    service = memory("The freeze is due in October.", "The audit is due soon.")
    assert found(service, "what is due next month?")[0] == "The freeze is due in October."


@pytest.mark.parametrize("others", [0, 4])
def test_the_weak_flag_makes_sense_in_a_tiny_store(memory, others):
    fillers = ["Lunch is at noon.", "Ana owns billing.", "Logs rotate daily.", "The logo is green."][:others]
    service = memory("We use PostgreSQL as the main database.", *fillers)
    weak = {
        "postgresql": False,
        "which database do we use?": False,
        "what is the database engine?": False,
        "which editor do we use?": True,
        "who maintains the main kubernetes cluster?": True,
        "which database does Orion use?": True,
    }
    assert {query: service.search(query)[0][1].weak_match for query in weak} == weak


def test_a_terse_correction_is_found_by_the_words_that_it_replaced(client):
    client.call("remember", text="The gateway timeout is 30 s.")
    client.call("remember", text="Now it is 45 s.", supersedes=1)
    reply = client.call("search", query="gateway timeout")
    assert [(result["id"], result["weak_match"]) for result in reply["results"]] == [(2, False)]
    reply = client.call("search", query="30")
    assert [(result["id"], result["weak_match"]) for result in reply["results"]] == [(2, True)]
    assert "(ids 1)" in reply["hint"]
    client.call("forget", id=1)
    assert client.texts("search", query="gateway timeout") == []


def test_hints_come_only_without_a_strong_result_and_suggest_only_words_in_scope(client):
    client.call("remember", text="Invoices are archived.", project="a")
    client.call("remember", text="Invoiced hours are billed.", project="b")
    assert client.call("search", query="invoices").keys() == {"notice", "results"}
    reply = client.call("search", query="imvoics", project="a")
    assert (reply["results"], reply["suggestions"]) == ([], ["invoices"])
    assert "other language" in reply["hint"]
    assert "suggestions" not in client.call("search", query="billd", project="a")


def test_ties_are_broken_by_date_among_more_facts_than_the_pool_holds(db):
    with Store(db) as store:
        service = Service(store)
        with store.writing():
            for number in range(300):
                service.remember(f"alpha {number + 100}", "2026-02-01" if number in (150, 250) else "2026-01-01")
        assert found(service, "alpha") == ["alpha 250", "alpha 350", "alpha 100"]
