"""The four fact tools: their arguments, and their replies. Each makes one call to the service."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

from mini_tars import fields, lifecycle
from mini_tars.common import coerce
from mini_tars.common.text import shorten, to_json
from mini_tars.errors import DomainError
from mini_tars.facts.removal import Removed
from mini_tars.facts.write import Stored
from mini_tars.messages import Message, phrases
from mini_tars.models import Fact, kind_key
from mini_tars.service import Service
from mini_tars.service.reads import Answer, Day
from mini_tars.tools import hints
from mini_tars.tools.tool import Argument, Reply, Tool

MAX_REPLY = 40_000  # characters

# From a query and its keywords, finds the path and the line of passages in the vault.
PassageSearch = Callable[[str, object], list[tuple[str, int]]]

FILTERS = (
    Argument("kind", "string", Message("Only this kind."), "KIND"),
    Argument("tags", "array", Message("Only facts with all these tags."), "A,B"),
    Argument("min_importance", "integer", Message("1 to 3."), "N"),
    Argument("since", "string", Message("From this date, YYYY-MM-DD."), "DATE"),
    Argument("until", "string", Message("Up to this date, inclusive."), "DATE"),
)
PROJECT = Argument("project", "string", Message('Only this project; "*" for all.'), "NAME")
SEARCH_KEYWORDS = Argument(
    "keywords",
    "array",
    Message("Up to 8 other words that the answer may be written with: synonyms and likely names."),
    "A,B",
)
REMEMBER = (
    Argument(
        "text",
        "string",
        Message(
            'One statement that stands alone, up to 2,000 characters; or "#ID", to relabel that '
            "fact."
        ),
        required=True,
    ),
    Argument("date", "string", Message("When it became true, YYYY-MM-DD. Default: today."), "DATE"),
    PROJECT._replace(help=Message('The project it belongs to; "*" for all.')),
    Argument("supersedes", "integer", Message("Id of the fact that this one replaces."), "ID"),
    Argument(
        "keywords",
        "array",
        Message(
            "5 to 10 words or short phrases, not in the text, that a later question or task would "
            "use when this fact matters: its topic and synonyms."
        ),
        "A,B",
    ),
    Argument(
        "files",
        "array",
        Message("Up to 10 paths or globs in the repository that it is about."),
        "A,B",
    ),
    Argument(
        "avoid",
        "array",
        Message(
            "Commands to stop, as the program and its marking words: `git push --force`. `!word` "
            "is an exception: `cargo build !--locked`. Leave it out if the condition cannot be "
            "seen in the command."
        ),
        "A,B",
    ),
    Argument(
        "avoid_editing",
        "array",
        Message("Paths or globs not to change by hand, such as generated code."),
        "A,B",
    ),
    Argument(
        "expires",
        "string",
        Message(
            "The last day on which it holds, YYYY-MM-DD. Always give it for anything temporary "
            '("until Friday").'
        ),
        "DATE",
    ),
    Argument(
        "kind",
        "string",
        Message("note (default), decision, preference, idea, or your own label."),
        "KIND",
    ),
    Argument("tags", "array", Message("Up to 20 labels."), "A,B"),
    Argument(
        "importance",
        "integer",
        Message("1 normal, 2 notable, 3 only if it bears on nearly every task. Default: by kind."),
        "N",
    ),
)
SEARCH = (
    Argument("query", "string", Message("A question or a few words."), required=True),
    SEARCH_KEYWORDS,
    Argument("limit", "integer", Message("1 to 10. Default: 3."), "N"),
    PROJECT,
    Argument("include_superseded", "boolean", Message("Also find replaced facts.")),
    Argument("as_of", "string", Message("What held on this day, YYYY-MM-DD."), "DATE"),
    *FILTERS,
)
FORGET = (
    Argument("id", "integer", Message("The fact's id."), required=True),
    Argument(
        "keep_history",
        "boolean",
        Message("It no longer holds: end it now, and keep it as history."),
    ),
    PROJECT._replace(help=Message("Its project, if it is another's.")),
)
LIST_RECENT = (
    Argument("limit", "integer", Message("1 to 100. Default: 10."), "N"),
    PROJECT,
    *FILTERS,
)


class FactTools:
    """The fact tools of one service. With `in_vault`, a search that misses tries the vault too."""

    def __init__(self, service: Service, in_vault: PassageSearch | None = None) -> None:
        self._service = service
        self._in_vault = in_vault

    def all(self) -> list[Tool]:
        return [
            Tool(
                "remember",
                Message(
                    "Store a rule that would also apply to a later task, with its reason and "
                    "`keywords`; not what the code shows. `similar` lists older facts that it may "
                    "replace. A repeat confirms it, adds keywords and sets labels."
                ),
                self.remember,
                "adds",
                REMEMBER,
                signed=True,
                always_loaded=True,
            ),
            Tool(
                "search",
                Message(
                    "Find stored facts by their words, best first; always give `keywords`. Use it "
                    "before answering about past decisions or preferences. `weak_match` means "
                    "that a fact may not answer the question."
                ),
                self.search,
                "reads",
                SEARCH,
                always_loaded=True,
            ),
            Tool(
                "forget",
                Message(
                    "Erase a fact for good, or retire it with `keep_history`. To correct one, use "
                    "`remember` with `supersedes`."
                ),
                self.forget,
                "destroys",
                FORGET,
            ),
            Tool(
                "list_recent",
                Message("List current facts, newest first."),
                self.list_recent,
                "reads",
                LIST_RECENT,
            ),
        ]

    def remember(
        self,
        *,
        text: str,
        source: str,
        project: str | None = None,
        supersedes: object = None,
        **given: object,
    ) -> Reply:
        draft = self._service.writes.draft(text, project, **given)
        stored = self._service.writes.record(draft, supersedes, source=source)
        return self.stored(stored)

    def stored(self, stored: Stored) -> Reply:
        """Return the reply for a fact that has just been stored."""
        fact = stored.fact
        outcome = {
            "duplicate": stored.duplicate,
            "updated": stored.updated,
            "superseded": stored.superseded,
        }
        reply: Reply = {"id": fact.id, **_without_empty(outcome)}
        similar = self._similar_to(stored)
        if similar:
            reply["similar"] = facts_as_replies(similar)
            reply["notice"] = phrases.NOTICE()
            hints.explain_similar(reply, fact, similar)
        hints.explain_stored(
            reply,
            stored,
            has_expired=lifecycle.has_expired(fact, self._service.today()),
            has_absent_files=self._service.writes.has_absent_files(fact),
        )
        self._tell_of_loss(reply)
        return _finished(reply, "similar")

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
        filters = self._service.reads.filters(**wanted)
        answer = self._service.reads.answer(
            query,
            limit,
            project,
            filters,
            history=include_superseded,
            as_of=as_of,
            keywords=keywords,
        )
        results = [
            fact_as_reply(fact) | {"score": hit.score, "weak_match": hit.weak_match}
            for fact, hit in answer.results
        ]
        reply: Reply = {"notice": phrases.NOTICE(), "results": results}
        if all(hit.weak_match for _, hit in answer.results):
            self._tell_what_to_try(reply, answer, query, keywords, project)
            self._tell_of_loss(reply)
        return _finished(reply, "results")

    def forget(
        self, *, id: object, keep_history: object = None, project: str | None = None
    ) -> Reply:
        if coerce.boolean("keep_history", keep_history):
            return reply_for_removed(self._service.writes.retire([id], project), "retired")
        return reply_for_removed(self._service.writes.forget([id], project), "deleted")

    def list_recent(
        self, *, limit: object = None, project: str | None = None, **wanted: Any
    ) -> Reply:
        filters = self._service.reads.filters(**wanted)
        count = coerce.limit(limit, default=10, most=100)
        facts = self._service.reads.timeline(count, project, filters)
        reply: Reply = {"notice": phrases.NOTICE(), "results": facts_as_replies(facts)}
        if not facts:
            near_names = self._service.projects.near_names_if_unknown(project)
            if near_names is not None:
                hints.explain_unknown_project(reply, near_names)
        return _finished(reply, "results")

    def _similar_to(self, stored: Stored) -> list[Fact]:
        try:
            return self._service.reads.similar(stored)
        except DomainError:  # the fact is stored, and the reply must say so whatever happens next
            return []

    def _tell_of_loss(self, reply: Reply) -> None:
        try:
            count = self._service.backups.count_lost()
        except DomainError:  # the call itself has succeeded
            return
        if count:
            hints.add(reply, phrases.HINT_LOSS(count=count))

    def _tell_what_to_try(
        self, reply: Reply, answer: Answer, query: str, keywords: object, project: str | None
    ) -> None:
        """Add advice to the reply of a search with no strong match, and what the vault has."""
        passages = self._in_vault(str(query), keywords) if self._in_vault else []
        advice = hints.advice_after_a_miss(
            keywords, has_vault=self._in_vault is not None, is_in_vault=bool(passages)
        )
        near_names = self._service.projects.near_names_if_unknown(project)
        if near_names is None:
            hints.explain_miss(reply, answer, advice)
        else:
            hints.explain_unknown_project(reply, near_names)
            if passages:
                hints.add(reply, advice)
        if passages:
            reply["notes"] = [{"data": {"path": path, "line": line}} for path, line in passages]


def reply_for_removed(outcome: Removed, how: Literal["retired", "deleted"]) -> Reply:
    """Return the reply for facts that have just been retired or erased."""
    reply: Reply = {how: True}
    if len(outcome.facts) == 1:
        reply["fact"] = fact_as_reply(outcome.facts[0])
    else:  # only the shell can end several at once
        reply["facts"] = facts_as_replies(outcome.facts)
    reply["notice"] = phrases.NOTICE()
    if outcome.restored:
        reply["restored"] = facts_as_replies(outcome.restored)
    hints.explain_removed(reply, outcome, how)
    return _finished(reply, "restored")


def fact_as_reply(fact: Fact) -> Reply:
    """Return a fact as a reply shows it: its id, its stored content as `data`, and its state."""
    state = {
        "team": bool(fact.team_file),
        "absent": fact.is_absent,
        "superseded_by": fact.superseded_by,
        "retired": bool(fact.retired),
        "expired": fact.expired,
        "stale": fact.stale,
        "corrects": list(fact.corrects),
    }
    return {"id": fact.id, "data": _content_of(fact), **_without_empty(state)}


def facts_as_replies(facts: Iterable[Fact]) -> list[Reply]:
    return [fact_as_reply(fact) for fact in facts]


def _content_of(fact: Fact) -> Reply:
    """Return a fact's stored content, without what is empty or has its default.

    The project and labels are cut, since an imported record has no limits.
    """
    data: Reply = {"text": fact.text, "date": fact.date, "project": fact.project}
    if fact.project:
        data["project"] = shorten(fact.project, fields.MAX_PROJECT)
    labels = fact.labels
    if kind_key(labels.kind) != "note":
        data["kind"] = labels.kind[: fields.MAX_KIND]
    if labels.importance != 1:
        data["importance"] = labels.importance
    if labels.tags:
        data["tags"] = [tag[: fields.MAX_TAG] for tag in labels.tags[: fields.MAX_TAGS]]
    for name in ("files", *fields.STOPPING):
        items = getattr(fact, name)
        if items:
            data[name] = list(items)
    if fact.expires:
        data["expires"] = fact.expires
    if fact.evidence:
        data["evidence"] = [_without_empty(evidence._asdict()) for evidence in fact.evidence]
    if fact.unmerged:
        data["unmerged"] = fact.unmerged
    if fact.team_file:
        data["team_file"] = fact.team_file
    return data


def _without_empty(values: Reply) -> Reply:
    return {key: value for key, value in values.items() if value}


def _finished(reply: Reply, key: str) -> Reply:
    """Explain the flags on the facts under `key`, and drop the last ones until the reply fits."""
    facts = reply.get(key, [])
    hints.explain_flags(reply, facts)
    excess = len(to_json(reply)) - MAX_REPLY
    if excess <= 0:
        return reply
    reply["truncated"] = True
    excess += len(',"truncated":true')
    while excess > 0 and facts:
        dropped = facts.pop()
        excess -= len(to_json(dropped))
    return reply
