"""Turning a hook's words and event into its output, in a server or in the hook's own process."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mini_tars import messages
from mini_tars.assistants import dialects, last_runs, moments
from mini_tars.assistants.dialects import Answer, Event
from mini_tars.assistants.session import Session
from mini_tars.assistants.setup.clients import CLIENTS, flags_in
from mini_tars.assistants.visit import Visit
from mini_tars.common import environment
from mini_tars.common.text import to_json
from mini_tars.config import Settings
from mini_tars.errors import DomainError, LockedError
from mini_tars.facts import usage
from mini_tars.messages import say
from mini_tars.opening import Memory

# An event with this key asks for a failure to be answered as {"failure": CODE}.
DOCTOR_KEY = "mini_tars_doctor"


class Request(NamedTuple):
    """What a hook was given, and the names of this and of earlier attempts to answer it."""

    words: list[str]
    event: bytes
    attempt: str = "-"
    abandoned: Sequence[str] = ()


def answer_alone(request: Request) -> bytes:
    """Answer in the hook's own process."""
    settings = Settings.read(flags_in(request.words))
    with opened_on_demand(settings) as memory:
        return _answer(request, settings, memory, by_server=False)


def answer_from(memory: Memory, request: Request) -> bytes | None:
    """Answer from a server's memory. Returns None if the hook's settings name another database."""
    settings = Settings.read(flags_in(request.words))
    if settings.file_refusal or settings.db != memory.database:
        return None
    return _answer(request, settings, lambda: memory, by_server=True)


@contextmanager
def opened_on_demand(settings: Settings) -> Iterator[Callable[[], Memory]]:
    """Yield a function that opens the memory when first called. It is closed after the block."""
    with ExitStack() as stack:

        @cache
        def memory() -> Memory:
            return stack.enter_context(closing(Memory(settings.db)))

        yield memory


def _answer(
    request: Request, settings: Settings, memory: Callable[[], Memory], *, by_server: bool
) -> bytes:
    sent = dialects.parsed(request.event)
    is_from_doctor = DOCTOR_KEY in sent
    client_name = dialects.client_that_sent(sent) or flags_in(request.words).get("client", "")
    client = CLIENTS.get(client_name)
    dialect = client.dialect if client else dialects.of_unnamed_client(sent)
    event = dialect.event(sent)
    if client and event.name and not is_from_doctor:
        last_runs.note(client_name, by_server=by_server)

    database = Path() if settings.file_refusal else settings.db
    session = Session(event.session, database, request.attempt)
    if event.hides_subagents:
        event, session = _with_subagent_told_apart(event, session)
    session.abandon(request.abandoned)

    visit = Visit(event, client, settings, session, memory)
    with messages.speaking(settings.text("lang"), environment.variables()):
        try:
            answer = moments.answer(visit)
            _record_activity(visit, client_name if client else usage.NONE, request)
        except LockedError:  # it passes by itself
            return b""
        except DomainError as error:
            if is_from_doctor:
                return to_json({"failure": error.code}).encode()
            answer = _answer_to_failure(error, event, session)
    output = "\n".join(to_json(line) for line in dialect.lines_of(answer, event))
    return output.encode("utf-8", "backslashreplace")


def _record_activity(visit: Visit, client_name: str, request: Request) -> None:
    """Add to the record of activity.

    A subagent's deeds are those of the conversation that started it.
    """
    has_news = request.abandoned or any(deed.ids for deed in visit.deeds)
    if not has_news or not visit.event.parent:
        return
    conversation = usage.short_hash(visit.event.parent)
    project = visit.here.service.default_project
    source = usage.Source(project, client_name, conversation, request.attempt)
    usage.Usage(visit.settings.db).note(source, visit.deeds, request.abandoned)


def _with_subagent_told_apart(event: Event, session: Session) -> tuple[Event, Session]:
    """Give a subagent its own record, for a client that does not mark a subagent's events.

    Such a client shows only the call that starts the subagent, and that call's end.
    """
    if event.tool.delegated_task:
        if event.stage == "before a tool":
            session.hand_over()
        else:
            session.hand_back()
        return event, session
    if event.stage not in ("before a tool", "after a tool"):
        return event, session
    number = session.subagent_at_work()
    if not number:
        return event, session

    name = f"{event.session}{number}"
    subagents_session = session.beside(name)
    if subagents_session.is_empty():
        subagents_session.start_afresh()
    return event._replace(session=name), subagents_session


def _answer_to_failure(error: DomainError, event: Event, session: Session) -> Answer:
    """Tell the user and the model, once in a conversation, that the memory cannot be read.

    A call that might have been stopped just passes.
    """
    if moments.may_be_stopped(event):
        return Answer()
    is_first_failure = session.claim_failure()
    if not is_first_failure:
        return Answer()
    notice = say(
        "mini-tars cannot read its memory ({code}), so no facts are being recalled. "
        "`mini-tars doctor` says why.",
        code=error.code,
    )
    return Answer(context=notice, for_user=notice)
