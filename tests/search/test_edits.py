"""An index that has followed any changes answers as a fresh one does."""

import random
import sqlite3
from contextlib import closing

import pytest

from mini_tars.facts import index
from mini_tars.search.collection import Collection, Document
from mini_tars.service import Service
from mini_tars.store import Store

WORDS = "kiln glaze glazes clay wheel firing shelf cone slip trim".split()
DAYS = ["2026-03-01", "2026-03-02", "2026-03-03"]
PROJECTS = ["studio", "shop", None]


def sentence(chance):
    return " ".join(chance.choices(WORDS, k=chance.randint(1, 3)))


def answers(service, question):
    modes = [{}, {"include_superseded": True}, {"as_of": DAYS[1]}, {"min_importance": 2}]
    found = [service.search(question, limit=10, **mode) for mode in modes]
    return found, service.search("on 2 March 2026", limit=10), service.offers.for_prompt(question)


@pytest.mark.parametrize(("seed", "size"), [(1, 8), (2, 30), (3, 30), (4, 600)])  # the last has more ties than a pool
@pytest.mark.slow
def test_results_do_not_depend_on_the_changes_that_led_to_them(db, seed, size):
    chance = random.Random(seed)
    with Store(db) as store, closing(sqlite3.connect(db, isolation_level=None)) as other:
        writer, follower = Service(store), Service(store, default_project="studio")
        with store.writing():
            for number in range(size):
                writer.remember(f"{sentence(chance)} {number}", chance.choice(DAYS), chance.choice(PROJECTS))

        def update(column, value, fact_id):
            other.execute(f"UPDATE facts SET {column} = ? WHERE id = ?", (value, fact_id))

        for step in range(size, size + 40):
            ids = [fact_id for (fact_id,) in other.execute("SELECT id FROM facts ORDER BY id")]
            (older, newer), text = sorted(chance.sample(ids, 2)), f"{sentence(chance)} {step}"
            match chance.randrange(8):
                case 0:
                    update("text", text, older)
                case 1:
                    update("fact_date", chance.choice(DAYS), newer)
                case 2:
                    update("project", chance.choice(PROJECTS), newer)
                case 3:
                    update("meta", f'{{"importance": {chance.randint(1, 3)}}}', older)
                case 4 | 5:
                    update("superseded_by", chance.choice([newer, newer, None]), older)
                case 6 if len(ids) > 4:
                    writer.forget(older)
                case _:
                    writer.remember(text, chance.choice(DAYS), chance.choice(PROJECTS))
            question = sentence(chance)
            assert answers(follower, question) == answers(Service(store, default_project="studio"), question)


def test_an_edit_reads_that_fact_alone(db, monkeypatch):
    with Store(db) as store, closing(sqlite3.connect(db, isolation_level=None)) as other:
        service = Service(store)
        edited, _ = service.remember("The kiln is cold."), service.remember("The wheel squeaks.")
        service.search("kiln")
        added, add = [], Collection.add
        monkeypatch.setattr(Collection, "add", lambda self, documents: (added.extend(documents), add(self, documents)))
        other.execute("UPDATE facts SET text = 'The glaze is wet.' WHERE id = ?", (edited,))
        assert [fact.id for fact, _ in service.search("glaze")] == [edited]
        assert service.search("kiln") == []
        assert [document.id for document in added] == [edited]


def test_only_a_document_that_differs_takes_a_new_slot():
    collection = Collection()
    for text, mostly_dead in [("kiln", False), ("kiln", False), ("kiln", False), ("clay", False), ("slip", True)]:
        collection.add([Document(number, (text,), group=0) for number in range(200)])
        assert collection.is_mostly_dead == mostly_dead


def test_an_index_read_in_pages_answers_as_one_read_at_once(db, monkeypatch):
    chance = random.Random(5)
    with Store(db) as store:
        writer, last = Service(store), None
        with store.writing():
            for number in range(150):
                replaced = last if number % 3 == 2 else None
                last = writer.remember(f"{sentence(chance)} {number}", DAYS[number // 50], supersedes=replaced)
        expected = [answers(Service(store), word) for word in WORDS]
        for name, rows in (("_QUICK_ROWS", 3), ("_PAGE", 7)):
            monkeypatch.setattr(index, name, rows)
        paged = Service(store)
        assert [answers(paged, word) for word in WORDS] == expected
