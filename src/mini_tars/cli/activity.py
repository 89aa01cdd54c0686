"""The command `activity`: what the memory did in a project, by conversation."""

from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from mini_tars import fields
from mini_tars.cli.context import opened_here
from mini_tars.cli.output import some_ids, styled
from mini_tars.common import dates
from mini_tars.common.text import escape, fold, shorten, to_json
from mini_tars.config import Settings
from mini_tars.facts import usage
from mini_tars.facts.usage import Deed, Entry, Source, Usage
from mini_tars.messages import Message, phrases, say
from mini_tars.models import FILES_SOURCES, Fact
from mini_tars.service import Service
from mini_tars.tools.tool import Reply

_ACTIVITY_MOMENTS = {
    "start": Message("at the start"),
    "subagent": Message("to a subagent"),
    "prompt": Message("at a prompt"),
    "read": Message("at a read"),
    "edit": Message("at an edit"),
    "command": Message("at a command"),
    "failure": Message("at a failure"),
}

_WORDING = {
    usage.SAVED: Message("saved"),
    usage.SHOWN: Message("shown"),
    usage.STOPPED: Message("stopped"),
    usage.OVERRIDDEN: Message("overridden"),
}
_MOST_WITH_TEXTS, _LONGEST_TEXT = 3, 100


@dataclass
class _Conversation:
    client: str
    started: str
    deeds: list[tuple[str, Deed]] = field(default_factory=list)  # each with its time


def activity(arguments: Namespace, settings: Settings) -> None:
    now = datetime.now(UTC)
    since = dates.timestamp(now - timedelta(usage.KEPT_DAYS))
    if arguments.since:
        since = max(since, dates.start_of(arguments.since, now, settings.zone))
    with opened_here(settings, "read") as service:
        recorded = [entry for entry in Usage(settings.db).entries() if entry.deed.what in _WORDING]
        entries = [
            entry for entry in (*recorded, *_other_saves(service, recorded)) if entry.at >= since
        ]
        ids = {fact_id for entry in entries for fact_id in entry.deed.ids}
        facts = {fact.id: fact for fact in service.reads.by_id(ids)}
        project = fields.stored_as(service.default_project)
    conversations = _conversations([_within(project, entry, facts) for entry in sorted(entries)])
    if arguments.json:
        print(to_json({"notice": phrases.NOTICE(), **_as_reply(conversations, facts)}))
        return
    for conversation in conversations:
        _print(conversation, facts, settings)
    if not conversations:
        print(
            say(
                "Nothing is on record here for that time. `mini-tars doctor` says whether the "
                "hooks run."
            )
        )


def _other_saves(service: Service, recorded: Sequence[Entry]) -> Iterator[Entry]:
    """Yield the saves that no hook saw, as at the shell.

    Those of one source and day stand for a conversation.
    """
    seen = {
        fact_id
        for entry in recorded
        if entry.deed.what == usage.SAVED
        for fact_id in entry.deed.ids
    }
    project = usage.short_hash(service.default_project)
    for fact in service.reads.timeline(
        None, filters=service.reads.filters(saved_since=f"{usage.KEPT_DAYS}d")
    ):
        is_from_a_file = fact.source in FILES_SOURCES and (
            fact.team_file or "file" in (fact.meta or {})
        )
        if fact.id not in seen and not is_from_a_file:
            source = Source(project, fact.source, conversation=fact.created_at[:10])
            yield Entry(fact.created_at, source, Deed(usage.SAVED, "remember", [fact.id]))


def _within(project: str | None, entry: Entry, facts: Mapping[int, Fact]) -> Entry:
    """Return an entry with only the project's facts.

    Any other counts where the conversation was.
    """

    def belongs(fact_id: int) -> bool:
        if fact_id in facts and facts[fact_id].project:
            return fold(facts[fact_id].project or "") == fold(project or "")
        return entry.source.project == usage.short_hash(project)

    if not project:
        return entry
    return entry._replace(deed=entry.deed._replace(ids=list(filter(belongs, entry.deed.ids))))


def _conversations(entries: Sequence[Entry]) -> list[_Conversation]:
    """Group entries that are in order of time, and return the newest conversation first."""
    found: dict[tuple[str, str], _Conversation] = {}
    for at, source, deed in entries:
        if deed.ids:
            conversation = found.setdefault(
                (source.client, source.conversation), _Conversation(source.client, at)
            )
            conversation.deeds.append((at, deed))
    return list(found.values())[::-1]


def _as_reply(conversations: Sequence[_Conversation], facts: Mapping[int, Fact]) -> Reply:
    listed, named = [], set[int]()
    for conversation in conversations:
        deeds: Reply = {what: [] for what in _WORDING}
        for at, (what, moment, ids) in conversation.deeds:
            deeds[what] += [{"id": fact_id, "moment": moment, "at": at} for fact_id in ids]
            named.update(ids)
        listed.append({"client": conversation.client, "started": conversation.started, **deeds})
    texts = [
        {"id": fact_id, "data": {"text": facts[fact_id].text}}
        for fact_id in sorted(named & facts.keys())
    ]
    return {"conversations": listed, "facts": texts}


def _print(conversation: _Conversation, facts: Mapping[int, Fact], settings: Settings) -> None:
    started = dates.read_moment(conversation.started).astimezone(settings.zone)
    print(styled(f"{started:%Y-%m-%d %H:%M}  {escape(conversation.client)}", 1))
    grouped: dict[tuple[str, str], list[int]] = {}
    for _, (what, moment, ids) in conversation.deeds:
        grouped.setdefault((what, moment), []).extend(ids)
    for (what, moment), ids in grouped.items():
        where = _ACTIVITY_MOMENTS[moment]() if moment in _ACTIVITY_MOMENTS else ""
        label = f"{_WORDING[what]()} {where}".strip() + ":"
        if what == usage.SHOWN and len(ids) > _MOST_WITH_TEXTS:
            print(f"  {label} {some_ids(ids)}")
            continue
        for fact_id in ids:
            text = (
                shorten(facts[fact_id].text, _LONGEST_TEXT)
                if fact_id in facts
                else say("(forgotten)")
            )
            print(f"  {label} #{fact_id} {escape(text)}")
