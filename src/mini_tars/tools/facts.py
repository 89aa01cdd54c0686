"""The four fact tools: each makes one service call and shapes the reply."""

from contextlib import suppress
from typing import Any

from mini_tars import labels
from mini_tars.common import coerce
from mini_tars.common.text import to_json
from mini_tars.messages import say
from mini_tars.models import DomainError, Fact
from mini_tars.service import Service
from mini_tars.tools.tool import Reply, Tool

MAX_REPLY = 40_000  # characters


class FactTools:
    def __init__(self, service: Service) -> None:
        self._service = service

    def all(self) -> list[Tool]:
        labelled = {"kind": "string", "tags": "array"}
        details = {"date": "string", "project": "string", "supersedes": "integer", **labelled, "importance": "integer"}
        scope = {"limit": "integer", "project": "string"}
        history = {"include_superseded": "boolean", "as_of": "string"}
        filters = labelled | {"min_importance": "integer", "since": "string", "until": "string"}
        return [
            Tool("remember", self.remember, "adds", {"text": "string"}, details, signed=True),
            Tool("search", self.search, "reads", {"query": "string"}, scope | history | filters),
            Tool("forget", self.forget, "destroys", {"id": "integer"}, {}),
            Tool("list_recent", self.list_recent, "reads", {}, scope | filters),
        ]

    def remember(self, **arguments: Any) -> Reply:
        stored = self._service.record(**arguments)
        reply: Reply = {"id": stored.fact.id, **({"duplicate": True} if stored.duplicate else {})}
        with suppress(DomainError):  # the fact is stored, and the reply must say so whatever happens next
            if similar := self._service.similar(stored):
                general = stored.fact.project and any(fact.project is None for fact in similar)
                hint = say("hint.similar") + (f" {say('hint.similar_general')}" if general else "")
                reply |= {"similar": list(map(on_wire, similar)), "notice": say("notice"), "hint": hint}
        return _fit(reply, "similar")

    def search(self, **arguments: Any) -> Reply:
        answer = self._service.answer(**arguments)
        results = [on_wire(fact) | {"score": hit.score, "weak_match": hit.weak_match} for fact, hit in answer.results]
        reply: Reply = {"notice": say("notice"), "results": results}
        if all(hit.weak_match for _, hit in answer.results):
            hints = [say("hint.nothing")]
            if answer.superseded:
                hints.append(say("hint.superseded", ids=", ".join(map(str, answer.superseded))))
            if answer.suggestions:
                hints.append(say("hint.suggestions"))
                reply["suggestions"] = answer.suggestions
            reply["hint"] = " ".join(hints)
        return _fit(reply, "results")

    def forget(self, id: int) -> Reply:
        forgotten = self._service.forget(id)
        reply: Reply = {"deleted": True, "fact": on_wire(forgotten.fact), "notice": say("notice")}
        hints = []
        if forgotten.restored:
            reply["restored"] = [on_wire(fact) for fact in forgotten.restored]
            hints.append(say("hint.restored"))
        if forgotten.uncleaned:
            hints.append(say("hint.uncleaned", files=", ".join(path.name for path in forgotten.uncleaned)))
        if hints:
            reply["hint"] = " ".join(hints)
        return _fit(reply, "restored")

    def list_recent(self, **arguments: Any) -> Reply:
        results = [on_wire(fact) for fact in self._service.list_recent(**arguments)]
        return _fit({"notice": say("notice"), "results": results}, "results")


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
