"""The four fact tools: each makes one service call and shapes the reply."""

from contextlib import suppress

from mini_tars.common import coerce
from mini_tars.common.text import shorten, to_json
from mini_tars.errors import DomainError
from mini_tars.facts import fields
from mini_tars.facts.draft import Draft
from mini_tars.messages import tools
from mini_tars.models import Fact, kind_key
from mini_tars.service import Answer, Day, Service, Stored
from mini_tars.tools.tool import Argument, Reply, Tool

MAX_REPLY = 40_000  # characters


FILTERS = (
    Argument("kind", "string", tools.ARGUMENT_KIND, "KIND"),
    Argument("tags", "array", tools.ARGUMENT_TAGS, "A,B"),
    Argument("min_importance", "integer", tools.ARGUMENT_MIN_IMPORTANCE, "N"),
    Argument("since", "string", tools.ARGUMENT_SINCE, "DATE"),
    Argument("until", "string", tools.ARGUMENT_UNTIL, "DATE"),
)
PROJECT = Argument("project", "string", tools.ARGUMENT_PROJECT, "NAME")
SEARCH_KEYWORDS = Argument("keywords", "array", tools.ARGUMENT_SEARCH_KEYWORDS, "A,B")
REMEMBER = (
    Argument("text", "string", tools.ARGUMENT_TEXT, required=True),
    Argument("date", "string", tools.ARGUMENT_DATE, "DATE"),
    PROJECT._replace(help=tools.ARGUMENT_REMEMBER_PROJECT),
    Argument("supersedes", "integer", tools.ARGUMENT_SUPERSEDES, "ID"),
    Argument("keywords", "array", tools.ARGUMENT_REMEMBER_KEYWORDS, "A,B"),
    Argument("kind", "string", tools.ARGUMENT_REMEMBER_KIND, "KIND"),
    Argument("tags", "array", tools.ARGUMENT_REMEMBER_TAGS, "A,B"),
    Argument("importance", "integer", tools.ARGUMENT_IMPORTANCE, "N"),
)
SEARCH = (
    Argument("query", "string", tools.ARGUMENT_QUERY, required=True),
    SEARCH_KEYWORDS,
    Argument("limit", "integer", tools.ARGUMENT_SEARCH_LIMIT, "N"),
    PROJECT,
    Argument("include_superseded", "boolean", tools.ARGUMENT_INCLUDE_SUPERSEDED),
    Argument("as_of", "string", tools.ARGUMENT_AS_OF, "DATE"),
    *FILTERS,
)
FORGET = (Argument("id", "integer", tools.ARGUMENT_ID, required=True),)
LIST_RECENT = (Argument("limit", "integer", tools.ARGUMENT_LIST_RECENT_LIMIT, "N"), PROJECT, *FILTERS)


class FactTools:
    def __init__(self, service: Service) -> None:
        self._service = service

    def all(self) -> list[Tool]:
        return [
            Tool("remember", tools.TOOL_REMEMBER, self.remember, "adds", REMEMBER, signed=True, always_loaded=True),
            Tool("search", tools.TOOL_SEARCH, self.search, "reads", SEARCH, always_loaded=True),
            Tool("forget", tools.TOOL_FORGET, self.forget, "destroys", FORGET),
            Tool("list_recent", tools.TOOL_LIST_RECENT, self.list_recent, "reads", LIST_RECENT),
        ]

    def remember(
        self,
        *,
        text: str,
        source: str,
        keywords: object = None,
        date: Day = None,
        project: str | None = None,
        supersedes: object = None,
        kind: object = None,
        tags: object = None,
        importance: object = None,
    ) -> Reply:
        labels = fields.labels(kind=kind, tags=tags, importance=importance)
        draft = Draft(text, project, labels, keywords=coerce.keywords(keywords))
        return self.stored(self._service.record(draft, date, supersedes, source=source))

    def stored(self, stored: Stored) -> Reply:
        outcome = {"duplicate": stored.duplicate, "updated": stored.updated, "superseded": stored.superseded}
        reply: Reply = {"id": stored.fact.id} | {key: value for key, value in outcome.items() if value}
        with suppress(DomainError):  # the fact is stored, and the reply must say so whatever happens next
            if similar := self._service.similar(stored):
                general = stored.fact.project and any(fact.project is None for fact in similar)
                hint = tools.HINT_SIMILAR() + (f" {tools.HINT_SIMILAR_GENERAL()}" if general else "")
                reply |= {"similar": list(map(on_wire, similar)), "notice": tools.NOTICE(), "hint": hint}
        return _fit(reply, "similar")

    def search(
        self,
        *,
        query: str,
        keywords: object = None,
        limit: object = None,
        project: str | None = None,
        include_superseded: object = None,
        as_of: Day = None,
        kind: object = None,
        tags: object = None,
        min_importance: object = None,
        since: Day = None,
        until: Day = None,
    ) -> Reply:
        filters = self._service.filters(kind=kind, tags=tags, min_importance=min_importance, since=since, until=until)
        answer = self._service.answer(
            query, limit, project, filters, history=include_superseded, as_of=as_of, keywords=keywords
        )
        results = [on_wire(fact) | {"score": hit.score, "weak_match": hit.weak_match} for fact, hit in answer.results]
        reply: Reply = {"notice": tools.NOTICE(), "results": results}
        if all(hit.weak_match for _, hit in answer.results):
            reply |= self._unknown_project(project) or _what_to_try(
                answer, had_keywords=bool(coerce.keywords(keywords))
            )
        return _fit(reply, "results")

    def forget(self, id: int) -> Reply:
        forgotten = self._service.forget(id)
        reply: Reply = {"deleted": True, "fact": on_wire(forgotten.fact), "notice": tools.NOTICE()}
        hints = []
        if forgotten.restored:
            reply["restored"] = [on_wire(fact) for fact in forgotten.restored]
            hints.append(tools.HINT_RESTORED())
        if forgotten.uncleaned:
            hints.append(tools.HINT_UNCLEANED(files=", ".join(path.name for path in forgotten.uncleaned)))
        if hints:
            reply["hint"] = " ".join(hints)
        return _fit(reply, "restored")

    def list_recent(
        self,
        *,
        limit: object = None,
        project: str | None = None,
        kind: object = None,
        tags: object = None,
        min_importance: object = None,
        since: Day = None,
        until: Day = None,
    ) -> Reply:
        filters = self._service.filters(kind=kind, tags=tags, min_importance=min_importance, since=since, until=until)
        facts = self._service.timeline(coerce.limit(limit, default=10, most=100), project, filters)
        reply: Reply = {"notice": tools.NOTICE(), "results": list(map(on_wire, facts))}
        return _fit(reply if facts else reply | self._unknown_project(project), "results")

    def _unknown_project(self, project: str | None) -> Reply:
        if (near := self._service.instead_of(project)) is None:
            return {}
        if not near:
            return {"hint": tools.HINT_NO_PROJECT()}
        projects = [{"data": {"project": shorten(name, fields.MAX_PROJECT)}} for name in near]
        return {"projects": projects, "hint": f"{tools.HINT_NO_PROJECT()} {tools.HINT_NEAR_PROJECTS()}"}


def _what_to_try(answer: Answer, *, had_keywords: bool) -> Reply:
    hints = [tools.HINT_NOTHING() if had_keywords else tools.HINT_ADD_KEYWORDS()]
    if answer.superseded:
        hints.append(tools.HINT_SUPERSEDED(ids=", ".join(map(str, answer.superseded))))
    if answer.suggestions:
        return {"suggestions": answer.suggestions, "hint": " ".join([*hints, tools.HINT_SUGGESTIONS()])}
    return {"hint": " ".join(hints)}


def on_wire(fact: Fact) -> Reply:
    """The project and labels are cut to the usual limits, since an imported record has none."""
    project, read = fact.project and shorten(fact.project, fields.MAX_PROJECT), fact.labels
    data: Reply = {"text": fact.text, "date": fact.date, "project": project}
    if kind_key(read.kind) != "note":
        data["kind"] = read.kind[: fields.MAX_KIND]
    if read.importance != 1:
        data["importance"] = read.importance
    if read.tags:
        data["tags"] = [tag[: fields.MAX_TAG] for tag in read.tags[: fields.MAX_TAGS]]
    successor = {"superseded_by": fact.superseded_by} if fact.superseded_by else {}
    return {"id": fact.id, "data": data, **successor}


def _fit(reply: Reply, key: str) -> Reply:
    """Cut the list under `key` from its end until the reply is small enough."""
    excess = len(to_json(reply)) - MAX_REPLY
    if excess > 0:
        reply["truncated"] = True
        excess += len(',"truncated":true')
        while excess > 0 and reply.get(key):
            excess -= len(to_json(reply[key].pop()))
    return reply
