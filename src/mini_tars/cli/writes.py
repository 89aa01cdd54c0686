"""The commands that change facts: `remember`, `edit`, `retire`, `revive` and `forget`."""

import os
import sys
from argparse import Namespace
from typing import Any

from mini_tars import fields
from mini_tars.cli.context import named_project, opened_here, resolved_project
from mini_tars.cli.output import flag_for, list_flag, print_fact, remark
from mini_tars.cli.projects import offer_joins
from mini_tars.cli.undo import undoable
from mini_tars.common import coerce
from mini_tars.common.paths import expand
from mini_tars.common.text import to_json
from mini_tars.config import Settings
from mini_tars.errors import DomainError
from mini_tars.facts.removal import Removed
from mini_tars.facts.write import Stored
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.models import Fact
from mini_tars.opening import AUTO, opened
from mini_tars.service import Service
from mini_tars.tools import facts as fact_tools
from mini_tars.tools.facts import FactTools, fact_as_reply, facts_as_replies

_MOST_INPUT_BYTES = 2**20  # far past the limit of a fact, which refuses it

_CORRECTED_FOR_YOU_ALONE = Message(
    "That was a team fact, and this change is yours alone. To tell the team: mini-tars share {id}"
)
_STOPS_DROPPED = Message(
    "What the old fact stopped is no longer stopped. If that rule still holds: mini-tars edit {id} "
    "{flags}"
)
_EXPIRY_DROPPED = Message(
    "The fact that it replaces had an end, and this one has none. To keep it: mini-tars edit {id} "
    "--expires {day}"
)
_FILE_ABSENT = Message(
    "A file that it cites is not in the repository. To mend that: mini-tars edit {id} --files PATH"
)
_RETIRED_FOR_YOU_ALONE = Message(
    "#{id} is a team fact, and has ended for you alone. To tell the team: mini-tars share --remove "
    "{id}"
)
_ERASED_FOR_YOU_ALONE = Message(
    "#{id} is erased for you alone, and the team still shares it. To tell the team, delete {file} "
    "and commit."
)
_CURRENT_AGAIN = Message("Current again (forget it too if it no longer holds):")


def remember(arguments: Namespace, settings: Settings) -> None:
    text = _standard_input() if arguments.text == ["-"] else " ".join(arguments.text)
    if not os.path.exists(settings.db):
        # A rehearsal, so that a refusal leaves no file behind.
        with opened_here(settings, "copy") as service:
            _record(service, text, arguments)
    with opened_here(settings, "write", create=True) as service:
        stored = _record(service, text, arguments)
        if arguments.json:
            print(to_json(FactTools(service).stored(stored)))
            return
        _print_stored(service, stored, settings)
        _print_cautions(service, stored)
        _print_similar(service, stored)


def _standard_input() -> str:
    data = sys.stdin.buffer.read(_MOST_INPUT_BYTES)
    text = data.decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise refused(
            "invalid_argument",
            "Standard input is not UTF-8 text. Send the fact as plain text, in UTF-8.",
        )
    return text


def _record(service: Service, text: str, arguments: Namespace) -> Stored:
    given = {name: getattr(arguments, name) for name in fields.ARGUMENTS}
    draft = service.writes.draft(text, named_project(arguments), expand(os.curdir), **given)
    return service.writes.record(draft, arguments.supersedes, source="cli")


def _print_stored(service: Service, stored: Stored, settings: Settings) -> None:
    fact = stored.fact
    if stored.duplicate:
        print(say("Already stored as #{id}.", id=fact.id))
    else:
        print(phrases.FACT_STORED(id=fact.id))
    if fact.project:
        remark(say('It is in the project "{name}".', name=fact.project))
    else:
        remark(say("It has no project, so it holds in all of them."))
    offer_joins(service, settings, most_facts=1)
    if stored.updated:
        print(say("Its keywords or labels were updated."))
    if stored.superseded:
        print(say("It supersedes #{id}.", id=stored.superseded))


def _print_cautions(service: Service, stored: Stored) -> None:
    """Say what the user may not have meant by this save, and how to mend that."""
    fact = stored.fact
    if stored.corrected_team_fact:
        remark(_CORRECTED_FOR_YOU_ALONE(id=fact.id))
    if stored.dropped_stops:
        flags = [list_flag(name, items) for name, items in stored.dropped_stops.items()]
        remark(_STOPS_DROPPED(id=fact.id, flags=" ".join(flags)))
    if stored.dropped_expiry:
        remark(_EXPIRY_DROPPED(id=fact.id, day=stored.dropped_expiry))
    if stored.is_unwatched:
        remark(phrases.HINT_UNWATCHED())
    if service.writes.has_absent_files(fact):
        remark(_FILE_ABSENT(id=fact.id))


def _print_similar(service: Service, stored: Stored) -> None:
    try:
        similar = service.reads.similar(stored)
    except DomainError as error:  # the fact is stored, so the command has not failed
        remark(error.message)
        return
    heading = say("If it replaces one of these, run the same command again with --supersedes ID:")
    _print_under(heading, similar)


def edit(arguments: Namespace, settings: Settings) -> None:
    given = {name: getattr(arguments, name) for name in ("project", *fields.ARGUMENTS)}
    if arguments.text is None and all(coerce.is_absent(value) for value in given.values()):
        flags = ", ".join(flag_for(name) for name in ("text", *given))
        raise refused(
            "invalid_argument", "Nothing to change was given. Add one of: {flags}.", flags=flags
        )
    cleared = [name for name, value in given.items() if _asks_to_clear(name, value)]
    for name in cleared:
        given[name] = None
    project = given.pop("project")
    if project == AUTO:
        project = resolved_project(settings, AUTO) or fields.EVERYWHERE
    text = _new_text(arguments.text)

    with opened(settings, "write", adds_rows=True) as service:
        changes = service.writes.draft(text, project, expand(os.curdir), **given)
        fact = service.writes.edit(arguments.id, changes, cleared)
    if arguments.json:
        print(to_json({"edited": True, "fact": fact_as_reply(fact), "notice": phrases.NOTICE()}))
    else:
        _print_under(say("Edited:"), [fact])


def _asks_to_clear(name: str, value: Any) -> bool:
    """Tell whether a flag is given as `none`, and its field has a default to go back to."""
    return name in fields.DEFAULTS and (value or "").strip().lower() == "none"


def _new_text(given: str | None) -> str:
    """Return the text that `edit --text` gives, or "" if the text is to stay."""
    if given is None:
        return ""
    return fields.text(_standard_input() if given == "-" else given)


def retire(arguments: Namespace, settings: Settings) -> None:
    with opened(settings, "write", adds_rows=True) as service:
        retired = _retire(service, arguments.id, settings)
    _print_retired(retired, as_json=arguments.json)


def _retire(service: Service, ids: list[str], settings: Settings) -> Removed:
    with undoable(service, settings, when=len(ids) > 1):
        return service.writes.retire(ids)


def _print_retired(retired: Removed, *, as_json: bool) -> None:
    if as_json:
        print(to_json(fact_tools.reply_for_removed(retired, "retired")))
        return
    _print_under(say("Retired, and kept as history:"), retired.facts)
    _print_under(_CURRENT_AGAIN(), retired.restored)
    for fact in retired.facts:
        if fact.team_file:
            remark(_RETIRED_FOR_YOU_ALONE(id=fact.id))


def revive(arguments: Namespace, settings: Settings) -> None:
    with (
        opened(settings, "write", adds_rows=True) as service,
        undoable(service, settings, when=len(arguments.id) > 1),
    ):
        revived = service.writes.revive(arguments.id)
    if arguments.json:
        facts = facts_as_replies(revived)
        print(to_json({"revived": True, "facts": facts, "notice": phrases.NOTICE()}))
    else:
        _print_under(say("Current again:"), revived)


def forget(arguments: Namespace, settings: Settings) -> None:
    if arguments.keep_history:
        with opened_here(settings, "write") as service:
            retired = _retire(service, arguments.id, settings)
        _print_retired(retired, as_json=arguments.json)
        return
    with opened_here(settings, "write") as service:
        forgotten = service.writes.forget(arguments.id)
    _print_forgotten(forgotten, as_json=arguments.json)


def _print_forgotten(forgotten: Removed, *, as_json: bool) -> None:
    if as_json:
        print(to_json(fact_tools.reply_for_removed(forgotten, "deleted")))
        return
    _print_under(say("Forgotten:"), forgotten.facts)
    _print_under(_CURRENT_AGAIN(), forgotten.restored)
    for fact in forgotten.facts:
        if fact.team_file:
            remark(_ERASED_FOR_YOU_ALONE(id=fact.id, file=fact.team_file))
    if forgotten.uncleaned:
        files = ", ".join(str(file) for file in forgotten.uncleaned)
        remark(phrases.HINT_UNCLEANED(files=files))
    if forgotten.is_pending:
        remark(phrases.HINT_PENDING())


def _print_under(heading: str, facts: list[Fact]) -> None:
    """Print facts under a heading, or nothing if there are none."""
    if facts:
        print(heading)
    for fact in facts:
        print_fact(fact)
