"""The command `activity`: what the memory did in a project, by conversation."""

from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from mini_tars import fields
from mini_tars.cli.context import opened_here
from mini_tars.cli.output import bold, some_ids
from mini_tars.common import dates
from mini_tars.common.text import escape, fold, shorten, to_json
from mini_tars.config import Settings
from mini_tars.facts import usage
from mini_tars.facts.usage import Deed, Entry, Source, Usage
from mini_tars.messages import Message, phrases, say
from mini_tars.models import FILES_SOURCES, Fact
from mini_tars.service import Service
from mini_tars.tools.tool import Reply

_MOST_SHOWN_WITH_TEXTS = 3  # more facts than this are listed by their ids alone
_LONGEST_TEXT = 100  # characters

_DEEDS = {
    usage.SAVED: Message("saved"),
    usage.SHOWN: Message("shown"),
    usage.STOPPED: Message("stopped"),
    usage.OVERRIDDEN: Message("overridden"),
}
_MOMENTS = {
    "start": Message("at the start"),
    "subagent": Message("to a subagent"),
    "prompt": Message("at a prompt"),
    "read": Message("at a read"),
    "edit": Message("at an edit"),
    "command": Message("at a command"),
    "failure": Message("at a failure"),
}
_NOTHING_ON_RECORD = Message(
    "Nothing is on record here for that time. `mini-tars doctor` says whether the hooks run."
)


@dataclass
class _Conversation:
    client: str
    started: str
    entries: list[Entry] = field(default_factory=list)


def activity(arguments: Namespace, settings: Settings) -> None:
    now = datetime.now(UTC)
    since = dates.timestamp(now - timedelta(days=usage.KEPT_DAYS))
    if arguments.since:
        since = max(since, dates.start_of(arguments.since, now, settings.zone))

    with opened_here(settings, "read") as service:
        recorded = [entry for entry in Usage(settings.db).entries() if entry.deed.what in _DEEDS]
        unrecorded = _unrecorded_saves(service, recorded)
        entries = [entry for entry in (*recorded, *unrecorded) if entry.at >= since]
        facts = {fact.id: fact for fact in service.reads.by_id(_ids_in(entries))}
        project = fields.stored_project(service.default_project)

    entries.sort()
    if project:
        entries = [_within(project, entry, facts) for entry in entries]
    conversations = _conversations(entries)

    if arguments.json:
        print(to_json(_as_reply(conversations, facts)))
        return
    for conversation in conversations:
        _print(conversation, facts, settings)
    if not conversations:
        print(_NOTHING_ON_RECORD())


def _ids_in(entries: Sequence[Entry]) -> set[int]:
    ids: set[int] = set()
    for entry in entries:
        ids.update(entry.deed.ids)
    return ids


def _unrecorded_saves(service: Service, recorded: Sequence[Entry]) -> Iterator[Entry]:
    """Yield the saves that no hook saw, such as those at the shell.

    Those of one source and day stand for a conversation.
    """
    recorded_ids = _ids_in([entry for entry in recorded if entry.deed.what == usage.SAVED])
    project = usage.short_hash(service.default_project)
    recent = service.reads.filters(saved_since=f"{usage.KEPT_DAYS}d")
    for fact in service.reads.timeline(None, filters=recent):
        if fact.id in recorded_ids or _is_from_a_file(fact):
            continue
        day = fact.created_at[:10]
        source = Source(project, fact.source, conversation=day)
        yield Entry(fact.created_at, source, Deed(usage.SAVED, "remember", [fact.id]))


def _is_from_a_file(fact: Fact) -> bool:
    if fact.source not in FILES_SOURCES:
        return False
    return bool(fact.team_file) or "file" in (fact.meta or {})


def _within(project: str, entry: Entry, facts: Mapping[int, Fact]) -> Entry:
    """Return an entry with only the project's facts.

    A fact that has no project, or is forgotten, counts where the conversation was.
    """

    def belongs(fact_id: int) -> bool:
        fact = facts.get(fact_id)
        if fact and fact.project:
            return fold(fact.project) == fold(project)
        return entry.source.project == usage.short_hash(project)

    ids = [fact_id for fact_id in entry.deed.ids if belongs(fact_id)]
    return entry._replace(deed=entry.deed._replace(ids=ids))


def _conversations(entries: Sequence[Entry]) -> list[_Conversation]:
    """Group entries that are in order of time, and return the newest conversation first."""
    conversations: dict[tuple[str, str], _Conversation] = {}
    for entry in entries:
        if not entry.deed.ids:
            continue
        key = (entry.source.client, entry.source.conversation)
        if key not in conversations:
            conversations[key] = _Conversation(entry.source.client, started=entry.at)
        conversations[key].entries.append(entry)
    return list(reversed(conversations.values()))


def _as_reply(conversations: Sequence[_Conversation], facts: Mapping[int, Fact]) -> Reply:
    ids: set[int] = set()
    for conversation in conversations:
        ids |= _ids_in(conversation.entries)
    remaining_ids = sorted(ids & facts.keys())
    texts = [{"id": fact_id, "data": {"text": facts[fact_id].text}} for fact_id in remaining_ids]
    return {
        "notice": phrases.NOTICE(),
        "conversations": [_as_item(conversation) for conversation in conversations],
        "facts": texts,
    }


def _as_item(conversation: _Conversation) -> Reply:
    deeds: Reply = {what: [] for what in _DEEDS}
    for entry in conversation.entries:
        deed = entry.deed
        for fact_id in deed.ids:
            deeds[deed.what].append({"id": fact_id, "moment": deed.moment, "at": entry.at})
    return {"client": conversation.client, "started": conversation.started, **deeds}


def _print(conversation: _Conversation, facts: Mapping[int, Fact], settings: Settings) -> None:
    started = dates.read_moment(conversation.started).astimezone(settings.zone)
    print(bold(f"{started:%Y-%m-%d %H:%M}  {escape(conversation.client)}"))

    ids_by_deed: dict[tuple[str, str], list[int]] = {}
    for entry in conversation.entries:
        deed = entry.deed
        ids_by_deed.setdefault((deed.what, deed.moment), []).extend(deed.ids)

    for (what, moment), ids in ids_by_deed.items():
        label = _DEEDS[what]()
        if moment in _MOMENTS:
            label += f" {_MOMENTS[moment]()}"
        if what == usage.SHOWN and len(ids) > _MOST_SHOWN_WITH_TEXTS:
            print(f"  {label}: {some_ids(ids)}")
            continue
        for fact_id in ids:
            print(f"  {label}: #{fact_id} {escape(_short_text(facts.get(fact_id)))}")


def _short_text(fact: Fact | None) -> str:
    return shorten(fact.text, _LONGEST_TEXT) if fact else say("(forgotten)")
