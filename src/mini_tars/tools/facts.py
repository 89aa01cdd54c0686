"""The four fact tools: their arguments, and their replies. Each makes one call to the service."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

from mini_tars import fields, lifecycle
from mini_tars.common import coerce
from mini_tars.common.text import shorten, to_json
from mini_tars.errors import DomainError
from mini_tars.facts.removal import Removed
from mini_tars.messages import tools as say
from mini_tars.models import Fact, kind_key
from mini_tars.service import Answer, Day, Service, Stored
from mini_tars.tools.tool import Argument, Reply, Tool

MAX_REPLY = 40_000  # characters

PassageSearch = Callable[[str, object], list[tuple[str, int]]]  # from a query and its keywords, to paths and lines

FILTERS = (
    Argument("kind", "string", say.ARGUMENT_KIND, "KIND"),
    Argument("tags", "array", say.ARGUMENT_TAGS, "A,B"),
    Argument("min_importance", "integer", say.ARGUMENT_MIN_IMPORTANCE, "N"),
    Argument("since", "string", say.ARGUMENT_SINCE, "DATE"),
    Argument("until", "string", say.ARGUMENT_UNTIL, "DATE"),
)
PROJECT = Argument("project", "string", say.ARGUMENT_PROJECT, "NAME")
SEARCH_KEYWORDS = Argument("keywords", "array", say.ARGUMENT_SEARCH_KEYWORDS, "A,B")
REMEMBER = (
    Argument("text", "string", say.ARGUMENT_TEXT, required=True),
    Argument("date", "string", say.ARGUMENT_DATE, "DATE"),
    PROJECT._replace(help=say.ARGUMENT_REMEMBER_PROJECT),
    Argument("supersedes", "integer", say.ARGUMENT_SUPERSEDES, "ID"),
    Argument("keywords", "array", say.ARGUMENT_REMEMBER_KEYWORDS, "A,B"),
    Argument("files", "array", say.ARGUMENT_FILES, "A,B"),
    Argument("avoid", "array", say.ARGUMENT_AVOID, "A,B"),
    Argument("avoid_editing", "array", say.ARGUMENT_AVOID_EDITING, "A,B"),
    Argument("expires", "string", say.ARGUMENT_EXPIRES, "DATE"),
    Argument("kind", "string", say.ARGUMENT_REMEMBER_KIND, "KIND"),
    Argument("tags", "array", say.ARGUMENT_REMEMBER_TAGS, "A,B"),
    Argument("importance", "integer", say.ARGUMENT_IMPORTANCE, "N"),
)
SEARCH = (
    Argument("query", "string", say.ARGUMENT_QUERY, required=True),
    SEARCH_KEYWORDS,
    Argument("limit", "integer", say.ARGUMENT_SEARCH_LIMIT, "N"),
    PROJECT,
    Argument("include_superseded", "boolean", say.ARGUMENT_INCLUDE_SUPERSEDED),
    Argument("as_of", "string", say.ARGUMENT_AS_OF, "DATE"),
    *FILTERS,
)
FORGET = (
    Argument("id", "integer", say.ARGUMENT_ID, required=True),
    Argument("keep_history", "boolean", say.ARGUMENT_KEEP_HISTORY),
    PROJECT._replace(help=say.ARGUMENT_FORGET_PROJECT),
)
LIST_RECENT = (Argument("limit", "integer", say.ARGUMENT_LIST_RECENT_LIMIT, "N"), PROJECT, *FILTERS)


class FactTools:
    def __init__(self, service: Service, in_vault: PassageSearch | None = None) -> None:
        self._service, self._in_vault = service, in_vault

    def all(self) -> list[Tool]:
        return [
            Tool("remember", say.TOOL_REMEMBER, self.remember, "adds", REMEMBER, signed=True, always_loaded=True),
            Tool("search", say.TOOL_SEARCH, self.search, "reads", SEARCH, always_loaded=True),
            Tool("forget", say.TOOL_FORGET, self.forget, "destroys", FORGET),
            Tool("list_recent", say.TOOL_LIST_RECENT, self.list_recent, "reads", LIST_RECENT),
        ]

    def remember(
        self, *, text: str, source: str, project: str | None = None, supersedes: object = None, **given: object
    ) -> Reply:
        return self.stored(self._service.record(self._service.draft(text, project, **given), supersedes, source=source))

    def stored(self, stored: Stored) -> Reply:
        outcome = {"duplicate": stored.duplicate, "updated": stored.updated, "superseded": stored.superseded}
        reply: Reply = {"id": stored.fact.id} | {key: value for key, value in outcome.items() if value}
        with suppress(DomainError):  # the fact is stored, and the reply must say so whatever happens next
            if similar := self._service.similar(stored):
                general = stored.fact.project and any(fact.project is None for fact in similar)
                hint = say.HINT_SIMILAR() + (f" {say.HINT_SIMILAR_GENERAL()}" if general else "")
                reply |= {"similar": list(map(on_wire, similar)), "notice": say.NOTICE(), "hint": hint}
        if lifecycle.has_expired(stored.fact, self._service.today()):
            _add_hint(reply, say.HINT_EXPIRED())
        if stored.corrected_team_fact:
            _add_hint(reply, say.HINT_TEAM_CORRECTED(id=stored.fact.id))
        if stored.dropped_stops:
            reply["dropped"] = {"data": {name: list(items) for name, items in stored.dropped_stops.items()}}
            reply["notice"] = say.NOTICE()
            _add_hint(reply, say.HINT_DROPPED_STOPS(id=stored.fact.id))
        if stored.dropped_expiry:
            _add_hint(reply, say.HINT_DROPPED_EXPIRY(id=stored.fact.id, day=stored.dropped_expiry))
        if stored.is_unwatched:
            _add_hint(reply, say.HINT_UNWATCHED())
        if self._service.has_absent_files(stored.fact):
            _add_hint(reply, say.HINT_ABSENT_FILES(id=stored.fact.id))
        self._tell_of_loss(reply)
        return _finish(reply, "similar")

    def search(
        self,
        *,
        query: str,
        keywords: object = None,
        limit: object = None,
        project: str | None = None,
        include_superseded: object = None,
        as_of: Day = None,
        **wanted: Any,
    ) -> Reply:
        filters = self._service.filters(**wanted)
        answer = self._service.answer(
            query, limit, project, filters, history=include_superseded, as_of=as_of, keywords=keywords
        )
        results = [on_wire(fact) | {"score": hit.score, "weak_match": hit.weak_match} for fact, hit in answer.results]
        reply: Reply = {"notice": say.NOTICE(), "results": results}
        if all(hit.weak_match for _, hit in answer.results):
            reply |= self._after_a_miss(answer, query, keywords, project)
            self._tell_of_loss(reply)
        return _finish(reply, "results")

    def forget(self, *, id: object, keep_history: object = None, project: str | None = None) -> Reply:
        if coerce.boolean("keep_history", keep_history):
            return removed(self._service.retire([id], project), "retired")
        return removed(self._service.forget_all([id], project), "deleted")

    def list_recent(self, *, limit: object = None, project: str | None = None, **wanted: Any) -> Reply:
        filters = self._service.filters(**wanted)
        facts = self._service.timeline(coerce.limit(limit, default=10, most=100), project, filters)
        reply: Reply = {"notice": say.NOTICE(), "results": list(map(on_wire, facts))}
        return _finish(reply if facts else reply | self._unknown_project(project), "results")

    def _tell_of_loss(self, reply: Reply) -> None:
        with suppress(DomainError):  # the call itself has succeeded
            if lost := self._service.lost():
                _add_hint(reply, say.HINT_LOSS(count=lost))

    def _after_a_miss(self, answer: Answer, query: str, keywords: object, project: str | None) -> Reply:
        passages = self._in_vault(str(query), keywords) if self._in_vault else []
        if self._in_vault:
            advice = say.HINT_IN_VAULT() if passages else say.HINT_TRY_VAULT()
        else:
            advice = say.HINT_NOTHING() if coerce.keywords(keywords) else say.HINT_ADD_KEYWORDS()
        reply = self._unknown_project(project)
        if not reply:
            reply = _what_to_try(answer, advice)
        elif passages:
            _add_hint(reply, advice)
        notes = [{"data": {"path": path, "line": line}} for path, line in passages]
        return reply | ({"notes": notes} if notes else {})

    def _unknown_project(self, project: str | None) -> Reply:
        if (near := self._service.instead_of(project)) is None:
            return {}
        if not near:
            return {"hint": say.HINT_NO_PROJECT()}
        projects = [{"data": {"project": shorten(name, fields.MAX_PROJECT)}} for name in near]
        return {"projects": projects, "hint": f"{say.HINT_NO_PROJECT()} {say.HINT_NEAR_PROJECTS()}"}


def removed(outcome: Removed, how: Literal["retired", "deleted"]) -> Reply:
    reply: Reply = {how: True, **_one_or_several(outcome.facts), "notice": say.NOTICE()}
    if outcome.restored:
        reply["restored"] = list(map(on_wire, outcome.restored))
        _add_hint(reply, say.HINT_RESTORED())
    for fact in (fact for fact in outcome.facts if fact.team_file):
        _add_hint(reply, say.HINT_TEAM_RETIRED(id=fact.id) if how == "retired" else say.HINT_TEAM_FORGOTTEN())
    if outcome.uncleaned:
        _add_hint(reply, say.HINT_UNCLEANED(files=", ".join(path.name for path in outcome.uncleaned)))
    if outcome.is_pending:
        _add_hint(reply, say.HINT_PENDING())
    return _finish(reply, "restored")


def _one_or_several(facts: list[Fact]) -> Reply:
    """Return the facts under `fact`, or under `facts` for the shell, which can end several at once."""
    return {"fact": on_wire(facts[0])} if len(facts) == 1 else {"facts": list(map(on_wire, facts))}


def _add_hint(reply: Reply, hint: str) -> None:
    reply["hint"] = f"{reply['hint']} {hint}" if "hint" in reply else hint


def _what_to_try(answer: Answer, advice: str) -> Reply:
    hints = [advice]
    if answer.superseded:
        hints.append(say.HINT_SUPERSEDED(ids=", ".join(map(str, answer.superseded))))
    if answer.suggestions:
        return {"suggestions": answer.suggestions, "hint": " ".join([*hints, say.HINT_SUGGESTIONS()])}
    return {"hint": " ".join(hints)}


def on_wire(fact: Fact) -> Reply:
    """Return a fact as a reply shows it. The project and labels are cut, since an imported record has no limits."""
    project, read = fact.project and shorten(fact.project, fields.MAX_PROJECT), fact.labels
    data: Reply = {"text": fact.text, "date": fact.date, "project": project}
    if kind_key(read.kind) != "note":
        data["kind"] = read.kind[: fields.MAX_KIND]
    if read.importance != 1:
        data["importance"] = read.importance
    if read.tags:
        data["tags"] = [tag[: fields.MAX_TAG] for tag in read.tags[: fields.MAX_TAGS]]
    data |= {name: list(getattr(fact, name)) for name in ("files", *fields.STOPPING) if getattr(fact, name)}
    if fact.expires:
        data["expires"] = fact.expires
    if fact.evidence:
        data["evidence"] = [{key: value for key, value in each._asdict().items() if value} for each in fact.evidence]
    if fact.unmerged:
        data["unmerged"] = fact.unmerged
    if fact.team_file:
        data["team_file"] = fact.team_file
    state = {
        "team": bool(fact.team_file),
        "absent": fact.is_absent,
        "superseded_by": fact.superseded_by,
        "retired": bool(fact.retired),
        "expired": fact.expired,
        "stale": fact.stale,
        "corrects": list(fact.corrects),
    }
    return {"id": fact.id, "data": data} | {key: value for key, value in state.items() if value}


def _finish(reply: Reply, key: str) -> Reply:
    """Explain the flags of the facts in the list under `key`, and cut it from its end until the reply fits."""
    if any("stale" in fact and "unmerged" not in fact["data"] for fact in reply.get(key, ())):
        _add_hint(reply, say.HINT_STALE())
    if any("unmerged" in fact["data"] for fact in reply.get(key, ())):
        _add_hint(reply, say.HINT_UNMERGED())
    if ids := [f"#{each}" for fact in reply.get(key, ()) for each in fact.get("corrects", ())]:
        _add_hint(reply, say.HINT_CORRECTED_THERE(ids=", ".join(ids)))
    excess = len(to_json(reply)) - MAX_REPLY
    if excess > 0:
        reply["truncated"] = True
        excess += len(',"truncated":true')
        while excess > 0 and reply.get(key):
            excess -= len(to_json(reply[key].pop()))
    return reply
