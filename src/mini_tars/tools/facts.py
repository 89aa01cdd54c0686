"""The four fact tools: each makes one service call and shapes the reply."""

from contextlib import suppress
from typing import Any

from mini_tars import labels
from mini_tars.common import coerce
from mini_tars.common.text import to_json
from mini_tars.errors import DomainError
from mini_tars.messages import tools
from mini_tars.models import Fact
from mini_tars.service import Service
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
REMEMBER = (
    Argument("text", "string", tools.ARGUMENT_TEXT, required=True),
    Argument("date", "string", tools.ARGUMENT_DATE, "DATE"),
    PROJECT._replace(help=tools.ARGUMENT_REMEMBER_PROJECT),
    Argument("supersedes", "integer", tools.ARGUMENT_SUPERSEDES, "ID"),
    Argument("kind", "string", tools.ARGUMENT_REMEMBER_KIND, "KIND"),
    Argument("tags", "array", tools.ARGUMENT_REMEMBER_TAGS, "A,B"),
    Argument("importance", "integer", tools.ARGUMENT_IMPORTANCE, "N"),
)
SEARCH = (
    Argument("query", "string", tools.ARGUMENT_QUERY, required=True),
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
            Tool("remember", tools.TOOL_REMEMBER, self.remember, "adds", REMEMBER, signed=True),
            Tool("search", tools.TOOL_SEARCH, self.search, "reads", SEARCH),
            Tool("forget", tools.TOOL_FORGET, self.forget, "destroys", FORGET),
            Tool("list_recent", tools.TOOL_LIST_RECENT, self.list_recent, "reads", LIST_RECENT),
        ]

    def remember(self, **arguments: Any) -> Reply:
        stored = self._service.record(**arguments)
        reply: Reply = {"id": stored.fact.id, **({"duplicate": True} if stored.duplicate else {})}
        with suppress(DomainError):  # the fact is stored, and the reply must say so whatever happens next
            if similar := self._service.similar(stored):
                general = stored.fact.project and any(fact.project is None for fact in similar)
                hint = tools.HINT_SIMILAR() + (f" {tools.HINT_SIMILAR_GENERAL()}" if general else "")
                reply |= {"similar": list(map(on_wire, similar)), "notice": tools.NOTICE(), "hint": hint}
        return _fit(reply, "similar")

    def search(self, **arguments: Any) -> Reply:
        answer = self._service.answer(**arguments)
        results = [on_wire(fact) | {"score": hit.score, "weak_match": hit.weak_match} for fact, hit in answer.results]
        reply: Reply = {"notice": tools.NOTICE(), "results": results}
        if all(hit.weak_match for _, hit in answer.results):
            hints = [tools.HINT_NOTHING()]
            if answer.superseded:
                hints.append(tools.HINT_SUPERSEDED(ids=", ".join(map(str, answer.superseded))))
            if answer.suggestions:
                hints.append(tools.HINT_SUGGESTIONS())
                reply["suggestions"] = answer.suggestions
            reply["hint"] = " ".join(hints)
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

    def list_recent(self, **arguments: Any) -> Reply:
        results = [on_wire(fact) for fact in self._service.list_recent(**arguments)]
        return _fit({"notice": tools.NOTICE(), "results": results}, "results")


def on_wire(fact: Fact) -> Reply:
    data: Reply = {"text": fact.text, "date": fact.date, "project": fact.project}
    read = labels.read(fact.meta)  # cut to the usual limits below, since an imported record has none
    if labels.kind_key(read.kind) != "note":
        data["kind"] = read.kind[: coerce.MAX_KIND]
    if read.importance != 1:
        data["importance"] = read.importance
    if read.tags:
        data["tags"] = [tag[: coerce.MAX_TAG] for tag in read.tags[: coerce.MAX_TAGS]]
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
