"""The `hint` in a fact tool's reply, which tells the model what to do next, and what it cites."""

from typing import Literal

from mini_tars import fields
from mini_tars.common import coerce
from mini_tars.common.text import shorten
from mini_tars.facts.removal import Removed
from mini_tars.facts.write import Stored
from mini_tars.messages import Message, phrases, say
from mini_tars.models import Fact
from mini_tars.service.reads import Answer
from mini_tars.tools.tool import Reply


def add(reply: Reply, hint: str) -> None:
    """Add a hint to a reply, after any that it has."""
    if "hint" in reply:
        reply["hint"] += f" {hint}"
    else:
        reply["hint"] = hint


# After `remember`

_SIMILAR = Message(
    "Stored. If it replaces a fact in `similar`, repeat this call with `supersedes` set to that "
    "fact's id: the two are linked and nothing is stored twice. If both hold, do nothing; if "
    "unsure, ask the user."
)
_SIMILAR_IS_GENERAL = Message(
    "A fact with no project holds everywhere. To replace it in the same way, name this project in "
    '`project`; with "*", the correction is stored again for every project, and this copy can be '
    "forgotten."
)
_ALREADY_EXPIRED = Message(
    "`expires` is already past, so this fact is only history. If that is a mistake, store it again "
    "with the right day."
)
_TEAM_FACT_CORRECTED = Message(
    "That was a team fact, and the correction is this user's alone. To tell the team, they can run "
    "`mini-tars share {id}` and commit."
)
_STOPS_DROPPED = Message(
    "What the old fact stopped (`dropped`) is no longer stopped. If that rule still holds, call "
    '`remember` with the text "#{id}" and those lists.'
)
_EXPIRY_DROPPED = Message(
    "The fact that it replaces had an end, and this one has none. To keep it, call `remember` with "
    'the text "#{id}" and `expires` {day}.'
)
_FILE_ABSENT = Message(
    'Stored, but a cited file is not in the repository. Call `remember` with text "#{id}" and the '
    "right `files`."
)


def explain_similar(reply: Reply, fact: Fact, similar: list[Fact]) -> None:
    """Say how a new fact can replace one of the `similar` facts."""
    add(reply, _SIMILAR())
    if fact.project and any(older.project is None for older in similar):
        add(reply, _SIMILAR_IS_GENERAL())


def explain_stored(
    reply: Reply, stored: Stored, *, has_expired: bool, has_absent_files: bool
) -> None:
    """Point out whatever about a stored fact its writer may not have meant."""
    fact_id = stored.fact.id
    if has_expired:
        add(reply, _ALREADY_EXPIRED())
    if stored.corrected_team_fact:
        add(reply, _TEAM_FACT_CORRECTED(id=fact_id))
    if stored.dropped_stops:
        stops = {name: list(items) for name, items in stored.dropped_stops.items()}
        reply["dropped"] = {"data": stops}
        reply["notice"] = phrases.NOTICE()
        add(reply, _STOPS_DROPPED(id=fact_id))
    if stored.dropped_expiry:
        add(reply, _EXPIRY_DROPPED(id=fact_id, day=stored.dropped_expiry))
    if stored.is_unwatched:
        add(reply, phrases.HINT_UNWATCHED())
    if has_absent_files:
        add(reply, _FILE_ABSENT(id=fact_id))


# After `forget`

_RESTORED = Message(
    "What this fact had replaced is current again (`restored`). Forget that too if it no longer "
    "holds."
)
_TEAM_FACT_RETIRED = Message(
    "That was a team fact, and it has ended for this user alone. To tell the team, they can run "
    "`mini-tars share --remove {id}` and commit."
)
_TEAM_FACT_ERASED = Message(
    "That was a team fact, and it is erased for this user alone: the team still shares it. To tell "
    "the team, delete its `team_file` and commit."
)


def explain_removed(reply: Reply, outcome: Removed, how: Literal["retired", "deleted"]) -> None:
    """Say what holds again, and where the facts that have ended still remain."""
    if outcome.restored:
        add(reply, _RESTORED())
    for fact in outcome.facts:
        if not fact.team_file:
            continue
        if how == "retired":
            add(reply, _TEAM_FACT_RETIRED(id=fact.id))
        else:
            add(reply, _TEAM_FACT_ERASED())
    if outcome.uncleaned:
        names = ", ".join(path.name for path in outcome.uncleaned)
        add(reply, phrases.HINT_UNCLEANED(files=names))
    if outcome.is_pending:
        add(reply, phrases.HINT_PENDING())


# After a search or a list that found nothing

_NO_SUCH_PROJECT = Message(
    'There is no such project: no fact is stored under that name. `project: "*"` searches them all.'
)


def advice_after_a_miss(keywords: object, *, has_vault: bool, is_in_vault: bool) -> str:
    """Return what to try after a search with no strong match."""
    if is_in_vault:
        return say(
            "No strong match among the facts, but the user's vault has one: read `notes` with "
            "`vault_get_note`, or call `vault_search`."
        )
    if has_vault:
        return say(
            "No strong match. Try other `keywords` (synonyms, English, Portuguese), here and in "
            "`vault_search`."
        )
    if coerce.keywords(keywords):
        return say(
            "No strong match. Try other words or the other language (English, Portuguese); if that "
            "fails too, say that the memory does not have it."
        )
    return say(
        "No strong match. Search again with `keywords`: synonyms, likely names and the other "
        "language (English, Portuguese); if that fails too, say that the memory does not have it."
    )


def explain_miss(reply: Reply, answer: Answer, advice: str) -> None:
    """Give the `advice`, with any superseded facts and near spellings that the search met."""
    if answer.suggestions:
        reply["suggestions"] = answer.suggestions
    add(reply, advice)
    if answer.superseded:
        ids = ", ".join(str(fact_id) for fact_id in answer.superseded)
        hint = say(
            "Superseded facts match (ids {ids}): see them with `include_superseded`.", ids=ids
        )
        add(reply, hint)
    if answer.suggestions:
        add(reply, say("`suggestions` has stored words with a near spelling."))


def explain_unknown_project(reply: Reply, near_names: list[str]) -> None:
    """Say that there is no such project, and list those with a name like it."""
    if not near_names:
        add(reply, _NO_SUCH_PROJECT())
        return
    names = [shorten(name, fields.MAX_PROJECT) for name in near_names]
    reply["projects"] = [{"data": {"project": name}} for name in names]
    add(reply, _NO_SUCH_PROJECT())
    add(reply, say("`projects` has the nearest names."))


# With any list of facts

_STALE = Message(
    "A fact marked `stale` cites a file that is now missing or has changed: see `evidence`. Check "
    "it first. Then correct the fact (`supersedes`), retire it (`forget` with `keep_history`), or "
    "repeat it if it still holds."
)
_UNMERGED = Message(
    "A fact with `unmerged` was saved on that branch, which this checkout has not merged. It may "
    "not hold here; do not correct it for that."
)


def explain_flags(reply: Reply, facts: list[Reply]) -> None:
    """Explain the flags on these facts, which are as a reply shows them."""
    if any("stale" in fact and "unmerged" not in fact["data"] for fact in facts):
        add(reply, _STALE())
    if any("unmerged" in fact["data"] for fact in facts):
        add(reply, _UNMERGED())
    corrected = []
    for fact in facts:
        corrected += [f"#{fact_id}" for fact_id in fact.get("corrects", ())]
    if corrected:
        ids = ", ".join(corrected)
        add(reply, say("On that branch it corrects {ids}, which still holds here.", ids=ids))
