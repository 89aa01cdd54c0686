"""The memory at the shell: remember, search, list, show, forget, projects."""

import itertools
import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mini_tars import config
from mini_tars.cli import project as projects
from mini_tars.cli import terminal
from mini_tars.cli.terminal import print_fact, remark
from mini_tars.common import coerce
from mini_tars.common.text import escape, to_json
from mini_tars.messages import commands, tools
from mini_tars.service import Service
from mini_tars.storage.database import Access
from mini_tars.store import Store
from mini_tars.tools import facts as fact_tools
from mini_tars.tools.facts import FactTools

_FILTERS = ("kind", "tags", "min_importance", "since", "until")


@contextmanager
def opened(arguments: Namespace, access: Access, *, create: bool = False) -> Iterator[Service]:
    path = config.database_path(arguments.db)
    if not create and not os.path.exists(path):
        access = "copy"  # an empty memory, and no file left by a mistyped --db
    project = projects.default(arguments.project)
    with Store(path, access=access) as store:
        yield Service(store, default_project=project)


def _given(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in names}


def _standard_input() -> str:
    data = sys.stdin.buffer.read(2**20)  # far past the limit of a fact, which refuses it
    return data.decode(json.detect_encoding(data), "surrogateescape" if b"\0" not in data else "replace")


def remember(arguments: Namespace) -> None:
    text = _standard_input() if arguments.text == ["-"] else " ".join(arguments.text)
    details = _given(arguments, "date", "supersedes", "kind", "tags", "importance")
    if arguments.project != projects.AUTO:  # named in so many words, it also moves a correction
        details["project"] = arguments.project
    with opened(arguments, "write", create=True) as service:
        if arguments.json:
            print(to_json(FactTools(service).remember(text=text, source="cli", **details)))
            return
        stored = service.record(text, source="cli", **details)
        print((commands.FACT_DUPLICATE if stored.duplicate else commands.FACT_STORED)(id=stored.fact.id))
        if similar := service.similar(stored):
            print(commands.FACT_SIMILAR())
            for fact in similar:
                print_fact(fact)


def search(arguments: Namespace) -> None:
    options = _given(arguments, "limit", "include_superseded", "as_of", *_FILTERS)
    with opened(arguments, "read") as service:
        if arguments.json:
            print(to_json(FactTools(service).search(query=" ".join(arguments.query), **options)))
            return
        answer = service.answer(" ".join(arguments.query), **options)
    for fact, hit in answer.results:
        print_fact(fact, *([commands.FACT_WEAK()] if hit.weak_match else []))
    if not answer.results:
        remark(commands.SEARCH_NOTHING())
    if answer.suggestions:
        remark(commands.SEARCH_SUGGESTIONS(words=", ".join(answer.suggestions)))
    if answer.superseded:
        remark(commands.SEARCH_SUPERSEDED())


def list_(arguments: Namespace) -> None:
    options = _given(arguments, *_FILTERS)
    with opened(arguments, "read") as service:
        if arguments.json:
            print(to_json(FactTools(service).list_recent(limit=arguments.limit, **options)))
            return
        limit = coerce.limit(arguments.limit, default=10, most=coerce.MAX_ID)
        facts = service.timeline(limit + 1, **options)
    for day, of_the_day in itertools.groupby(facts[:limit], lambda fact: fact.date):
        if sys.stdout.isatty():
            print(terminal.styled(escape(day), 1))
        for fact in of_the_day:
            print_fact(fact, dated=False)
    if not facts or len(facts) > limit:
        remark((commands.LIST_MORE if facts else commands.SEARCH_NOTHING)())


def show(arguments: Namespace) -> None:
    with opened(arguments, "read") as service:
        fact, chain = service.history(arguments.id)
    if arguments.json:
        wire = fact_tools.on_wire
        details = {"created_at": fact.created_at, "meta": fact.meta, "chain": list(map(wire, chain))}
        print(to_json({"notice": tools.NOTICE(), "fact": wire(fact), **details}))
        return
    print_fact(fact)
    read = {"version": "0", "type": "capture"} | (fact.meta or {})
    read |= {"kind": fact.kind, "importance": fact.importance, "tags": list(fact.tags), "created_at": fact.created_at}
    print()
    for key, value in read.items():
        print(f"  {escape(key)}: {escape(value) if isinstance(value, str) else to_json(value)}")
    if len(chain) > 1:
        print(f"\n{commands.SHOW_CHAIN()}")
        for link in chain:
            print_fact(link, *([] if link.superseded_by else [commands.FACT_CURRENT()]))


def forget(arguments: Namespace) -> None:
    with opened(arguments, "write") as service:
        if arguments.json:
            print(to_json(FactTools(service).forget(arguments.id)))
            return
        forgotten = service.forget(arguments.id)
    print(commands.FACT_FORGOTTEN())
    print_fact(forgotten.fact)
    if forgotten.restored:
        print(commands.FACT_RESTORED())
    for fact in forgotten.restored:
        print_fact(fact)
    if forgotten.uncleaned:
        remark(tools.HINT_UNCLEANED(files=", ".join(map(str, forgotten.uncleaned))))
