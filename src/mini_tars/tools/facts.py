"""The four fact tools: their arguments, and their replies. Each makes one call to the service."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

from mini_tars import fields, lifecycle
from mini_tars.common import coerce
from mini_tars.common.text import shorten, to_json
from mini_tars.errors import DomainError
from mini_tars.facts.removal import Removed
from mini_tars.facts.write import Stored
from mini_tars.messages import Message, phrases, say
from mini_tars.models import Fact, kind_key
from mini_tars.service import Service
from mini_tars.service.reads import Answer, Day
from mini_tars.tools.tool import Argument, Reply, Tool

MAX_REPLY = 40_000  # characters

# from a query and its keywords, to paths and lines
PassageSearch = Callable[[str, object], list[tuple[str, int]]]

_HINT_SIMILAR_GENERAL = Message(
    "A fact with no project holds everywhere. To replace it in the same way, name this project in "
    '`project`; with "*", the correction is stored again for every project, and this copy can be '
    "forgotten."
)
_HINT_NO_PROJECT = Message(
    'There is no such project: no fact is stored under that name. `project: "*"` searches them all.'
)
_HINT_NEAR_PROJECTS = Message("`projects` has the nearest names.")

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
    def __init__(self, service: Service, in_vault: PassageSearch | None = None) -> None:
        self._service, self._in_vault = service, in_vault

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
        return self.stored(
            self._service.writes.record(
                self._service.writes.draft(text, project, **given), supersedes, source=source
            )
        )

    def stored(self, stored: Stored) -> Reply:
        outcome = {
            "duplicate": stored.duplicate,
            "updated": stored.updated,
            "superseded": stored.superseded,
        }
        reply: Reply = {"id": stored.fact.id} | {
            key: value for key, value in outcome.items() if value
        }
        # the fact is stored, and the reply must say so whatever happens next
        with suppress(DomainError):
            if similar := self._service.reads.similar(stored):
                general = stored.fact.project and any(fact.project is None for fact in similar)
                hint = say(
                    "Stored. If it replaces a fact in `similar`, repeat this call with "
                    "`supersedes` set to that fact's id: the two are linked and nothing is stored "
                    "twice. If both hold, do nothing; if unsure, ask the user."
                ) + (f" {_HINT_SIMILAR_GENERAL()}" if general else "")
                reply |= {
                    "similar": list(map(on_wire, similar)),
                    "notice": phrases.NOTICE(),
                    "hint": hint,
                }
        if lifecycle.has_expired(stored.fact, self._service.today()):
            _add_hint(
                reply,
                say(
                    "`expires` is already past, so this fact is only history. If that is a "
                    "mistake, store it again with the right day."
                ),
            )
        if stored.corrected_team_fact:
            _add_hint(
                reply,
                say(
                    "That was a team fact, and the correction is this user's alone. To tell the "
                    "team, they can run `mini-tars share {id}` and commit.",
                    id=stored.fact.id,
                ),
            )
        if stored.dropped_stops:
            reply["dropped"] = {
                "data": {name: list(items) for name, items in stored.dropped_stops.items()}
            }
            reply["notice"] = phrases.NOTICE()
            _add_hint(
                reply,
                say(
                    "What the old fact stopped (`dropped`) is no longer stopped. If that rule "
                    'still holds, call `remember` with the text "#{id}" and those lists.',
                    id=stored.fact.id,
                ),
            )
        if stored.dropped_expiry:
            _add_hint(
                reply,
                say(
                    "The fact that it replaces had an end, and this one has none. To keep it, "
                    'call `remember` with the text "#{id}" and `expires` {day}.',
                    id=stored.fact.id,
                    day=stored.dropped_expiry,
                ),
            )
        if stored.is_unwatched:
            _add_hint(reply, phrases.HINT_UNWATCHED())
        if self._service.writes.has_absent_files(stored.fact):
            _add_hint(
                reply,
                say(
                    "Stored, but a cited file is not in the repository. Call `remember` with text "
                    '"#{id}" and the right `files`.',
                    id=stored.fact.id,
                ),
            )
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
            on_wire(fact) | {"score": hit.score, "weak_match": hit.weak_match}
            for fact, hit in answer.results
        ]
        reply: Reply = {"notice": phrases.NOTICE(), "results": results}
        if all(hit.weak_match for _, hit in answer.results):
            reply |= self._after_a_miss(answer, query, keywords, project)
            self._tell_of_loss(reply)
        return _finish(reply, "results")

    def forget(
        self, *, id: object, keep_history: object = None, project: str | None = None
    ) -> Reply:
        if coerce.boolean("keep_history", keep_history):
            return removed(self._service.writes.retire([id], project), "retired")
        return removed(self._service.writes.forget([id], project), "deleted")

    def list_recent(
        self, *, limit: object = None, project: str | None = None, **wanted: Any
    ) -> Reply:
        filters = self._service.reads.filters(**wanted)
        facts = self._service.reads.timeline(
            coerce.limit(limit, default=10, most=100), project, filters
        )
        reply: Reply = {"notice": phrases.NOTICE(), "results": list(map(on_wire, facts))}
        return _finish(reply if facts else reply | self._unknown_project(project), "results")

    def _tell_of_loss(self, reply: Reply) -> None:
        with suppress(DomainError):  # the call itself has succeeded
            if lost := self._service.backups.count_lost():
                _add_hint(reply, phrases.HINT_LOSS(count=lost))

    def _after_a_miss(
        self, answer: Answer, query: str, keywords: object, project: str | None
    ) -> Reply:
        passages = self._in_vault(str(query), keywords) if self._in_vault else []
        if self._in_vault:
            advice = (
                say(
                    "No strong match among the facts, but the user's vault has one: read `notes` "
                    "with `vault_get_note`, or call `vault_search`."
                )
                if passages
                else say(
                    "No strong match. Try other `keywords` (synonyms, English, Portuguese), here "
                    "and in `vault_search`."
                )
            )
        else:
            advice = (
                say(
                    "No strong match. Try other words or the other language (English, "
                    "Portuguese); if that fails too, say that the memory does not have it."
                )
                if coerce.keywords(keywords)
                else say(
                    "No strong match. Search again with `keywords`: synonyms, likely names and "
                    "the other language (English, Portuguese); if that fails too, say that the "
                    "memory does not have it."
                )
            )
        reply = self._unknown_project(project)
        if not reply:
            reply = _what_to_try(answer, advice)
        elif passages:
            _add_hint(reply, advice)
        notes = [{"data": {"path": path, "line": line}} for path, line in passages]
        return reply | ({"notes": notes} if notes else {})

    def _unknown_project(self, project: str | None) -> Reply:
        if (near := self._service.projects.near_names_if_unknown(project)) is None:
            return {}
        if not near:
            return {"hint": _HINT_NO_PROJECT()}
        projects = [{"data": {"project": shorten(name, fields.MAX_PROJECT)}} for name in near]
        return {"projects": projects, "hint": f"{_HINT_NO_PROJECT()} {_HINT_NEAR_PROJECTS()}"}


def removed(outcome: Removed, how: Literal["retired", "deleted"]) -> Reply:
    reply: Reply = {how: True, **_one_or_several(outcome.facts), "notice": phrases.NOTICE()}
    if outcome.restored:
        reply["restored"] = list(map(on_wire, outcome.restored))
        _add_hint(
            reply,
            say(
                "What this fact had replaced is current again (`restored`). Forget that too if it "
                "no longer holds."
            ),
        )
    for fact in (fact for fact in outcome.facts if fact.team_file):
        _add_hint(
            reply,
            say(
                "That was a team fact, and it has ended for this user alone. To tell the team, "
                "they can run `mini-tars share --remove {id}` and commit.",
                id=fact.id,
            )
            if how == "retired"
            else say(
                "That was a team fact, and it is erased for this user alone: the team still "
                "shares it. To tell the team, delete its `team_file` and commit."
            ),
        )
    if outcome.uncleaned:
        _add_hint(
            reply, phrases.HINT_UNCLEANED(files=", ".join(path.name for path in outcome.uncleaned))
        )
    if outcome.is_pending:
        _add_hint(reply, phrases.HINT_PENDING())
    return _finish(reply, "restored")


def _one_or_several(facts: list[Fact]) -> Reply:
    """Return the facts under `fact`, or under `facts` for the shell, which can end several at once."""
    return {"fact": on_wire(facts[0])} if len(facts) == 1 else {"facts": list(map(on_wire, facts))}


def _add_hint(reply: Reply, hint: str) -> None:
    reply["hint"] = f"{reply['hint']} {hint}" if "hint" in reply else hint


def _what_to_try(answer: Answer, advice: str) -> Reply:
    hints = [advice]
    if answer.superseded:
        hints.append(
            say(
                "Superseded facts match (ids {ids}): see them with `include_superseded`.",
                ids=", ".join(map(str, answer.superseded)),
            )
        )
    if answer.suggestions:
        return {
            "suggestions": answer.suggestions,
            "hint": " ".join([*hints, say("`suggestions` has stored words with a near spelling.")]),
        }
    return {"hint": " ".join(hints)}


def on_wire(fact: Fact) -> Reply:
    """Return a fact as a reply shows it.

    The project and labels are cut, since an imported record has no limits.
    """
    project, read = fact.project and shorten(fact.project, fields.MAX_PROJECT), fact.labels
    data: Reply = {"text": fact.text, "date": fact.date, "project": project}
    if kind_key(read.kind) != "note":
        data["kind"] = read.kind[: fields.MAX_KIND]
    if read.importance != 1:
        data["importance"] = read.importance
    if read.tags:
        data["tags"] = [tag[: fields.MAX_TAG] for tag in read.tags[: fields.MAX_TAGS]]
    data |= {
        name: list(getattr(fact, name))
        for name in ("files", *fields.STOPPING)
        if getattr(fact, name)
    }
    if fact.expires:
        data["expires"] = fact.expires
    if fact.evidence:
        data["evidence"] = [
            {key: value for key, value in each._asdict().items() if value} for each in fact.evidence
        ]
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
    """Explain the flags of the facts in the list under `key`, and cut it from its end until the
    reply fits.
    """
    if any("stale" in fact and "unmerged" not in fact["data"] for fact in reply.get(key, ())):
        _add_hint(
            reply,
            say(
                "A fact marked `stale` cites a file that is now missing or has changed: see "
                "`evidence`. Check it first. Then correct the fact (`supersedes`), retire it "
                "(`forget` with `keep_history`), or repeat it if it still holds."
            ),
        )
    if any("unmerged" in fact["data"] for fact in reply.get(key, ())):
        _add_hint(
            reply,
            say(
                "A fact with `unmerged` was saved on that branch, which this checkout has not "
                "merged. It may not hold here; do not correct it for that."
            ),
        )
    if ids := [f"#{each}" for fact in reply.get(key, ()) for each in fact.get("corrects", ())]:
        _add_hint(
            reply,
            say("On that branch it corrects {ids}, which still holds here.", ids=", ".join(ids)),
        )
    excess = len(to_json(reply)) - MAX_REPLY
    if excess > 0:
        reply["truncated"] = True
        excess += len(',"truncated":true')
        while excess > 0 and reply.get(key):
            excess -= len(to_json(reply[key].pop()))
    return reply
