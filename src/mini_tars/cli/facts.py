"""The commands on single facts: `remember`, `search`, `list`, `show`, `edit`, `retire`, `revive`
and `forget`.
"""

import itertools
import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from datetime import date
from typing import Any

from mini_tars import fields
from mini_tars.cli import output
from mini_tars.cli.context import opened_here, resolved
from mini_tars.cli.output import print_fact, remark
from mini_tars.cli.projects import join_hints
from mini_tars.cli.undo import undoable
from mini_tars.common import coerce
from mini_tars.common.paths import expand
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.errors import DomainError
from mini_tars.facts.removal import Removed
from mini_tars.facts.usage import Usage
from mini_tars.facts.write import Stored
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.models import Fact
from mini_tars.opening import AUTO, opened
from mini_tars.service import Service
from mini_tars.tools import facts as fact_tools
from mini_tars.tools.facts import FactTools
from mini_tars.tools.tool import Argument, Reply

_SHOW_CHAIN = Message("History, oldest first:")
_FACT_RESTORED = Message("Current again (forget it too if it no longer holds):")


def _named_project(arguments: Namespace) -> str | None:
    """Return the project if it was named and is not `auto`. Only such a one moves a correction."""
    return None if arguments.project == AUTO else arguments.project


def _flags(arguments: Namespace, declared: Iterable[Argument]) -> dict[str, Any]:
    """Return a tool's optional arguments, as the flags gave them."""
    given = vars(arguments) | {"project": _named_project(arguments)}
    return {each.name: given[each.name] for each in declared if not each.required}


def standard_input() -> str:
    data = sys.stdin.buffer.read(2**20)  # far past the limit of a fact, which refuses it
    text = data.decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise refused(
            "invalid_argument",
            "Standard input is not UTF-8 text. Send the fact as plain text, in UTF-8.",
        )
    return text


def remember(arguments: Namespace, settings: Settings) -> None:
    text = standard_input() if arguments.text == ["-"] else " ".join(arguments.text)

    def record(service: Service) -> Stored:
        given = {name: getattr(arguments, name) for name in fields.ARGUMENTS}
        draft = service.writes.draft(text, _named_project(arguments), expand(os.curdir), **given)
        return service.writes.record(draft, arguments.supersedes, source="cli")

    if not os.path.exists(settings.db):  # a rehearsal, so that a refusal leaves no file behind
        with opened_here(settings, "copy") as service:
            record(service)
    with opened_here(settings, "write", create=True) as service:
        stored = record(service)
        if arguments.json:
            print(to_json(FactTools(service).stored(stored)))
            return
        print(
            (Message("Already stored as #{id}.") if stored.duplicate else phrases.FACT_STORED)(
                id=stored.fact.id
            )
        )
        _say_where(service, stored.fact, settings)
        if stored.updated:
            print(say("Its keywords or labels were updated."))
        if stored.superseded:
            print(say("It supersedes #{id}.", id=stored.superseded))
        if stored.corrected_team_fact:
            remark(
                say(
                    "That was a team fact, and this change is yours alone. To tell the team: "
                    "mini-tars share {id}",
                    id=stored.fact.id,
                )
            )
        if stored.dropped_stops:
            flags = (output.list_flag(name, items) for name, items in stored.dropped_stops.items())
            remark(
                say(
                    "What the old fact stopped is no longer stopped. If that rule still holds: "
                    "mini-tars edit {id} {flags}",
                    id=stored.fact.id,
                    flags=" ".join(flags),
                )
            )
        if stored.dropped_expiry:
            remark(
                say(
                    "The fact that it replaces had an end, and this one has none. To keep it: "
                    "mini-tars edit {id} --expires {day}",
                    id=stored.fact.id,
                    day=stored.dropped_expiry,
                )
            )
        if stored.is_unwatched:
            remark(phrases.HINT_UNWATCHED())
        if service.writes.has_absent_files(stored.fact):
            remark(
                say(
                    "A file that it cites is not in the repository. To mend that: mini-tars edit "
                    "{id} --files PATH",
                    id=stored.fact.id,
                )
            )
        _show_similar(service, stored)


def _show_similar(service: Service, stored: Stored) -> None:
    try:
        similar = service.reads.similar(stored)
    except DomainError as error:  # the fact is stored, so the command has not failed
        remark(error.message)
        return
    if similar:
        print(say("If it replaces one of these, run the same command again with --supersedes ID:"))
    for fact in similar:
        print_fact(fact)


def _say_where(service: Service, fact: Fact, settings: Settings) -> None:
    remark(
        say('It is in the project "{name}".', name=fact.project)
        if fact.project
        else say("It has no project, so it holds in all of them.")
    )
    _offer_joins(service, settings, most_facts=1)


def _offer_joins(service: Service, settings: Settings, *, most_facts: int) -> None:
    """While this folder's project is new, say how to join it to another that may be its own."""
    hints = join_hints(service, settings)
    if not hints:
        return
    own = [count for count in service.projects.counts() if count.name == service.default_project]
    if sum(count.active + count.superseded for count in own) <= most_facts:
        remark("\n".join(hints))


def _remark_on_project(service: Service, arguments: Namespace, settings: Settings) -> None:
    _offer_joins(service, settings, most_facts=0)
    name = _named_project(arguments)
    if near := service.projects.near_names_if_unknown(name):
        remark(
            say(
                'There is no project "{name}". Did you mean {near}?',
                name=name,
                near=", ".join(near),
            )
        )
    elif near is not None:
        remark(say('There is no project "{name}". `mini-tars projects` lists them.', name=name))


def search(arguments: Namespace, settings: Settings) -> None:
    query = " ".join(arguments.query)
    with opened_here(settings, "read") as service:
        if arguments.json:
            print(
                to_json(
                    FactTools(service).search(query=query, **_flags(arguments, fact_tools.SEARCH))
                )
            )
            return
        filters = service.reads.filters(**_flags(arguments, fact_tools.FILTERS))
        answer = service.reads.answer(
            query,
            arguments.limit,
            None,
            filters,
            history=arguments.include_superseded,
            as_of=arguments.as_of,
            keywords=arguments.keywords,
        )
        _remark_on_project(service, arguments, settings)
    for fact, hit in answer.results:
        print_fact(fact, *([phrases.FACT_WEAK()] if hit.weak_match else []))
    if not answer.results:
        remark(phrases.SEARCH_NOTHING())
    if answer.suggestions:
        remark(say("Near spellings: {words}", words=", ".join(answer.suggestions)))
    if answer.superseded:
        remark(say("Superseded facts match: add --include-superseded."))


def list_(arguments: Namespace, settings: Settings) -> None:
    with opened_here(settings, "read") as service:
        if arguments.json and not (arguments.saved_since or arguments.source):
            print(
                to_json(FactTools(service).list_recent(**_flags(arguments, fact_tools.LIST_RECENT)))
            )
            return
        limit = coerce.limit(arguments.limit, default=10, most=coerce.MAX_ID)
        audit = {"saved_since": arguments.saved_since, "source": arguments.source}
        facts = service.reads.timeline(
            limit + 1, None, service.reads.filters(**_flags(arguments, fact_tools.FILTERS), **audit)
        )
        if arguments.json:
            more = {"truncated": True} if len(facts) > limit else {}
            print(
                to_json(
                    {
                        "notice": phrases.NOTICE(),
                        "results": list(map(_with_origin, facts[:limit])),
                        **more,
                    }
                )
            )
            return
        _remark_on_project(service, arguments, settings)
    for day, of_the_day in itertools.groupby(facts[:limit], lambda fact: fact.date):
        if sys.stdout.isatty():
            print(output.styled(escape(day), 1))
        for fact in of_the_day:
            print_fact(
                fact,
                *([say("saved by {source}", source=fact.source)] if fact.source else []),
                dated=False,
            )
    if not facts or len(facts) > limit:
        remark((Message("There are more: raise --limit.") if facts else phrases.SEARCH_NOTHING)())


def _with_origin(fact: Fact) -> Reply:
    shown = fact_tools.on_wire(fact)
    shown["data"] |= {"source": fact.source or None, "created_at": fact.created_at}
    return shown


def show(arguments: Namespace, settings: Settings) -> None:
    with opened_here(settings, "read") as service:
        fact, chain = service.reads.history(arguments.id)
        marks = {
            link.id: _standing(link, service.today()) for link in chain if service.reads.holds(link)
        }
    use = Usage(settings.db).of([fact])[fact.id]
    keywords = {"keywords": list(fact.keywords)} if fact.keywords else {}
    if arguments.json:
        wire = fact_tools.on_wire
        details: Reply = {
            "created_at": fact.created_at,
            "meta": fact.meta,
            "chain": list(map(wire, chain)),
        }
        details["use"] = {"shown": use.shown, "stopped": use.stopped, "last_shown": use.last_shown}
        shown = wire(fact)
        shown["data"] |= keywords
        print(to_json({"notice": phrases.NOTICE(), "fact": shown, **details}))
        return
    print_fact(fact)
    print()
    facets = {
        "saved": fact.created_at,
        "source": fact.source,
        "file": str((fact.meta or {}).get("file") or ""),
        "branch": fact.branch,
        **{
            name: ", ".join(getattr(fact, name)) for name in ("keywords", "files", *fields.STOPPING)
        },
        "use": say(
            "in 90 days, shown {shown}, found {found}, stopped {stopped}, overridden {overridden}",
            shown=use.shown,
            found=use.found,
            stopped=use.stopped,
            overridden=use.overridden,
        ),
        "last shown": use.last_shown,
    }
    for name, value in facets.items():
        if value:
            print(f"  {name}: {escape(value)}")
    if len(chain) > 1:
        print(f"\n{_SHOW_CHAIN()}")
        for link in chain:
            print_fact(link, *([marks[link.id]] if link.id in marks else []))


def _standing(fact: Fact, today: date) -> str:
    """Say of a fact that has not ended whether it is current, or still to come."""
    return say("still to come") if fact.date > str(today) else say("current")


def edit(arguments: Namespace, settings: Settings) -> None:
    given = {name: getattr(arguments, name) for name in ("project", *fields.ARGUMENTS)}
    if all(map(coerce.absent, given.values())) and arguments.text is None:
        raise refused(
            "invalid_argument",
            "Nothing to change was given. Add one of: {flags}.",
            flags=", ".join(f"--{name.replace('_', '-')}" for name in ("text", *given)),
        )
    cleared = [
        name
        for name in given
        if name in fields.DEFAULTS and (given[name] or "").strip().lower() == "none"
    ]
    given |= dict.fromkeys(cleared)
    if given["project"] == AUTO:
        given["project"] = resolved(settings, AUTO) or fields.EVERYWHERE
    text = (
        ""
        if arguments.text is None
        else fields.text(standard_input() if arguments.text == "-" else arguments.text)
    )
    with opened(settings, "write", adds_rows=True) as service:
        fact = service.writes.edit(
            arguments.id,
            service.writes.draft(text, given.pop("project"), expand(os.curdir), **given),
            cleared,
        )
    if arguments.json:
        print(
            to_json({"edited": True, "fact": fact_tools.on_wire(fact), "notice": phrases.NOTICE()})
        )
    else:
        _print_under(say("Edited:"), [fact])


def retire(arguments: Namespace, settings: Settings) -> None:
    with (
        opened(settings, "write", adds_rows=True) as service,
        undoable(service, settings, when=len(arguments.id) > 1),
    ):
        retired = service.writes.retire(arguments.id)
    _print_retired(retired, arguments)


def _print_retired(retired: Removed, arguments: Namespace) -> None:
    if arguments.json:
        print(to_json(fact_tools.removed(retired, "retired")))
        return
    _print_under(say("Retired, and kept as history:"), retired.facts)
    _print_under(_FACT_RESTORED(), retired.restored)
    for fact in retired.facts:
        if fact.team_file:
            remark(
                say(
                    "#{id} is a team fact, and has ended for you alone. To tell the team: "
                    "mini-tars share --remove {id}",
                    id=fact.id,
                )
            )


def revive(arguments: Namespace, settings: Settings) -> None:
    with (
        opened(settings, "write", adds_rows=True) as service,
        undoable(service, settings, when=len(arguments.id) > 1),
    ):
        facts = service.writes.revive(arguments.id)
    if arguments.json:
        print(
            to_json(
                {
                    "revived": True,
                    "facts": list(map(fact_tools.on_wire, facts)),
                    "notice": phrases.NOTICE(),
                }
            )
        )
    else:
        _print_under(say("Current again:"), facts)


def forget(arguments: Namespace, settings: Settings) -> None:
    if arguments.keep_history:
        with (
            opened_here(settings, "write") as service,
            undoable(service, settings, when=len(arguments.id) > 1),
        ):
            retired = service.writes.retire(arguments.id)
        _print_retired(retired, arguments)
        return
    with opened_here(settings, "write") as service:
        forgotten = service.writes.forget(arguments.id)
    if arguments.json:
        print(to_json(fact_tools.removed(forgotten, "deleted")))
        return
    _print_under(say("Forgotten:"), forgotten.facts)
    _print_under(_FACT_RESTORED(), forgotten.restored)
    for fact in forgotten.facts:
        if fact.team_file:
            remark(
                say(
                    "#{id} is erased for you alone, and the team still shares it. To tell the "
                    "team, delete {file} and commit.",
                    id=fact.id,
                    file=fact.team_file,
                )
            )
    if forgotten.uncleaned:
        remark(phrases.HINT_UNCLEANED(files=", ".join(map(str, forgotten.uncleaned))))
    if forgotten.is_pending:
        remark(phrases.HINT_PENDING())


def _print_under(heading: str, facts: list[Fact]) -> None:
    if facts:
        print(heading)
    for fact in facts:
        print_fact(fact)
