"""The commands that read facts: `search`, `list` and `show`."""

import itertools
import sys
from argparse import Namespace
from collections.abc import Iterable
from datetime import date
from typing import Any

from mini_tars import fields
from mini_tars.cli.context import named_project, opened_here
from mini_tars.cli.output import bold, print_fact, print_heading, remark
from mini_tars.cli.projects import offer_joins
from mini_tars.common import coerce
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.facts.usage import Usage, Use
from mini_tars.messages import phrases, say
from mini_tars.models import Fact
from mini_tars.service import Service
from mini_tars.service.reads import Answer
from mini_tars.tools.facts import (
    FILTERS,
    LIST_RECENT,
    SEARCH,
    FactTools,
    fact_as_reply,
    facts_as_replies,
)
from mini_tars.tools.tool import Argument, Reply

_MOST_SKIPPED_NAMED = 3  # `doctor` names them all


def search(arguments: Namespace, settings: Settings) -> None:
    query = " ".join(arguments.query)
    with opened_here(settings, "read") as service:
        if arguments.json:
            reply = FactTools(service).search(query=query, **_given(arguments, SEARCH))
            print(to_json(reply))
            return
        answer = service.reads.answer(
            query,
            arguments.limit,
            filters=service.reads.filters(**_given(arguments, FILTERS)),
            history=arguments.include_superseded,
            as_of=arguments.as_of,
            keywords=arguments.keywords,
        )
        _remark_on_project(service, arguments, settings)
        _remark_on_skipped_files(service)
    _print_answer(answer)


def _remark_on_skipped_files(service: Service) -> None:
    for name, cause in service.transfers.skipped_files()[:_MOST_SKIPPED_NAMED]:
        remark(say("{name} is skipped. {cause}", name=name, cause=cause))


def _print_answer(answer: Answer) -> None:
    for fact, hit in answer.results:
        print_fact(fact, phrases.FACT_WEAK() if hit.weak_match else "")
    if not answer.results:
        remark(phrases.SEARCH_NOTHING())
    if answer.suggestions:
        remark(say("Near spellings: {words}", words=", ".join(answer.suggestions)))
    if answer.superseded:
        remark(say("Superseded facts match: add --include-superseded."))


def list_(arguments: Namespace, settings: Settings) -> None:
    is_audit = arguments.saved_since or arguments.source  # the tool has neither of these filters
    with opened_here(settings, "read") as service:
        if arguments.json and not is_audit:
            reply = FactTools(service).list_recent(**_given(arguments, LIST_RECENT))
            print(to_json(reply))
            return
        limit = coerce.limit(arguments.limit, default=10, most=coerce.MAX_ID)
        filters = service.reads.filters(
            **_given(arguments, FILTERS), saved_since=arguments.saved_since, source=arguments.source
        )
        facts = service.reads.timeline(limit + 1, filters=filters)
        has_more = len(facts) > limit
        facts = facts[:limit]
        if arguments.json:
            print(to_json(_audit_reply(facts, has_more=has_more)))
            return
        _remark_on_project(service, arguments, settings)
        _remark_on_skipped_files(service)
    _print_by_day(facts)
    if has_more:
        remark(say("There are more: raise --limit."))
    elif not facts:
        remark(phrases.SEARCH_NOTHING())


def _audit_reply(facts: list[Fact], *, has_more: bool) -> Reply:
    """Return the facts as the tool lists them, and with who saved each, and when."""
    results = []
    for fact in facts:
        result = fact_as_reply(fact)
        result["data"] |= {"source": fact.source or None, "created_at": fact.created_at}
        results.append(result)
    reply: Reply = {"notice": phrases.NOTICE(), "results": results}
    if has_more:
        reply["truncated"] = True
    return reply


def _print_by_day(facts: list[Fact]) -> None:
    for day, facts_of_the_day in itertools.groupby(facts, lambda fact: fact.date):
        if sys.stdout.isatty():
            print(bold(escape(day)))
        for fact in facts_of_the_day:
            origin = say("saved by {source}", source=fact.source) if fact.source else ""
            print_fact(fact, origin, dated=False)


def _given(arguments: Namespace, declared: Iterable[Argument]) -> dict[str, Any]:
    """Return a tool's optional arguments, as the flags gave them."""
    values = vars(arguments) | {"project": named_project(arguments)}
    return {flag.name: values[flag.name] for flag in declared if not flag.required}


def _remark_on_project(service: Service, arguments: Namespace, settings: Settings) -> None:
    """Say if the project has no facts, and what may have been meant."""
    offer_joins(service, settings, most_facts=0)
    name = named_project(arguments)
    near_names = service.projects.near_names_if_unknown(name)
    if near_names is None:
        return
    if near_names:
        near = ", ".join(near_names)
        remark(say('There is no project "{name}". Did you mean {near}?', name=name, near=near))
    else:
        remark(say('There is no project "{name}". `mini-tars projects` lists them.', name=name))


def show(arguments: Namespace, settings: Settings) -> None:
    with opened_here(settings, "read") as service:
        fact, chain = service.reads.history(arguments.id)
        holding = [link for link in chain if service.reads.holds(link)]
        standings = {link.id: _standing(link, service.today()) for link in holding}
    use = Usage(settings.db).of([fact])[fact.id]
    if arguments.json:
        print(to_json(_details_reply(fact, chain, use)))
        return
    print_fact(fact)
    print()
    _print_details(fact, use)
    if len(chain) > 1:
        print_heading(say("History, oldest first:"))
        for link in chain:
            print_fact(link, standings.get(link.id, ""))


def _standing(fact: Fact, today: date) -> str:
    """Say of a fact that has not ended whether it is current, or still to come."""
    return say("still to come") if fact.date > str(today) else say("current")


def _details_reply(fact: Fact, chain: list[Fact], use: Use) -> Reply:
    shown = fact_as_reply(fact)
    if fact.keywords:
        shown["data"]["keywords"] = list(fact.keywords)
    return {
        "notice": phrases.NOTICE(),
        "fact": shown,
        "created_at": fact.created_at,
        "meta": fact.meta,
        "chain": facts_as_replies(chain),
        "use": {"shown": use.shown, "stopped": use.stopped, "last_shown": use.last_shown},
    }


def _print_details(fact: Fact, use: Use) -> None:
    meta = fact.meta or {}
    details = {
        "saved": fact.created_at,
        "source": fact.source,
        "file": str(meta.get("file") or ""),
        "branch": fact.branch,
    }
    for name in ("keywords", "files", *fields.STOPPING):
        details[name] = ", ".join(getattr(fact, name))
    details["use"] = say(
        "in 90 days, shown {shown}, found {found}, stopped {stopped}, overridden {overridden}",
        shown=use.shown,
        found=use.found,
        stopped=use.stopped,
        overridden=use.overridden,
    )
    details["last shown"] = use.last_shown
    for name, value in details.items():
        if value:
            print(f"  {name}: {escape(value)}")
