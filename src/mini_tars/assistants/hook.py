"""What the hook says at a session's start, for a prompt and for a file, leaving out what the session has seen."""

from collections.abc import Sequence

from mini_tars import fields
from mini_tars.assistants import fact_lines
from mini_tars.assistants.clients import Client
from mini_tars.assistants.sessions import Session
from mini_tars.messages import Message
from mini_tars.messages import assistants as say
from mini_tars.messages import tools as say_tools
from mini_tars.models import Fact
from mini_tars.service import Service
from mini_tars.transfer.rules import locations

_MOST_CHANGED_FILES = 2


def for_prompt(service: Service, session: Session, prompt: str) -> str:
    offer = _offer(say.FOR_PROMPT, service.recall(prompt), session)
    if not session.knows_of_loss() and (lost := service.lost()) and session.claim_loss():
        return f"{say_tools.HINT_LOSS(count=lost)}\n{offer}".rstrip()
    return offer


def for_files(service: Service, session: Session, paths: Sequence[str]) -> str:
    return _offer(say.FOR_FILE, service.citing(paths, session.shown()), session)


def at_start(service: Service, session: Session, client: Client | None, *, has_vault: bool) -> str:
    facts, total = service.foremost(fact_lines.MOST_IN_BRIEF)
    today, guidance = service.today(), [say.WHEN_TO_USE()] if client and not client.shows_instructions else []
    if lost := service.lost():
        session.claim_loss()
    if lost and not total:
        return say_tools.HINT_LOSS(count=lost)
    if not total:
        elsewhere = sum(project.active for project in service.projects())
        lines = [say.BRIEF_EMPTY(), *guidance, say.TODAY(day=today), *[say.VAULT()] * has_vault]
        lines += [say.RULE_FILES()] if service.root and locations.are_in(service.root) else []
        lines += _changed_files(service)
        return " ".join(lines + [say.ELSEWHERE(count=elsewhere)] * bool(elsewhere))
    shown = session.shown()
    unseen = [fact for fact in facts if fact.id not in shown]
    first_line = fact_lines.opening(fields.stored_as(service.default_project), today, has_vault=has_vault)
    first_line = " ".join([first_line, *guidance, *_changed_files(service)])
    first_line += f" {say_tools.HINT_LOSS(count=lost)}" if lost else ""
    text, whole = fact_lines.brief(first_line, unseen, total - len(facts) + len(unseen), service.served)
    is_news = session.claim(whole) or (unseen and not whole) or lost
    return text if is_news else ""


def _changed_files(service: Service) -> list[str]:
    """Return a sentence for each of the first files that should be imported again."""
    root, files = service.root, service.files_to_import()[:_MOST_CHANGED_FILES]
    names = (file.relative_to(root) if root and file.is_relative_to(root) else file for file in files)
    return [say.FILE_CHANGED(file=fact_lines.quote(name.as_posix(), 120)) for name in names]


def _offer(heading: Message, facts: list[Fact], session: Session) -> str:
    shown = session.shown()
    claimed = session.claim(fact.id for fact in facts if fact.id not in shown)
    return fact_lines.offered(heading, [fact for fact in facts if fact.id in claimed]) if claimed else ""
