"""What a hook offers from the memory. `hooks` loads this only when there may be something to say."""

from mini_tars.assistants import fact_lines
from mini_tars.assistants.events import Event, Kind
from mini_tars.assistants.sessions import Session
from mini_tars.cli.context import AUTO, cited_as, default_project, opened_for_hook, worktree
from mini_tars.config import Settings
from mini_tars.facts import fields
from mini_tars.facts.reader import Reader
from mini_tars.messages import Message, hooks
from mini_tars.models import Fact
from mini_tars.transfer.rules import locations

_WAIT_SECONDS = 1.0  # the user's prompt is waiting too


def context(event: Event, kind: Kind, session: Session, settings: Settings) -> str:
    with opened_for_hook(settings, default_project(settings) or AUTO, worktree(event.folder), _WAIT_SECONDS) as reader:
        if kind == "start":
            return _brief(reader, session, has_vault=bool(settings.text("vault")))
        if kind == "prompt":
            return _offer(hooks.FOR_PROMPT, reader.recall(event.prompt), session)
        paths = cited_as(event.paths, event.folder, reader.root)
        return _offer(hooks.FOR_FILE, reader.citing(paths, session.shown()), session)


def _brief(reader: Reader, session: Session, *, has_vault: bool) -> str:
    facts, total = reader.foremost(fact_lines.MOST_IN_BRIEF)
    today = reader.today()
    if not total and (backup := reader.backup_to_restore()):
        return hooks.ONLY_IN_BACKUP(count=backup.facts)
    if not total:
        elsewhere = sum(project.active for project in reader.projects())
        lines = [hooks.BRIEF_EMPTY(), hooks.TODAY(day=today), *[hooks.VAULT()] * has_vault]
        lines += [hooks.RULE_FILES()] if reader.root and locations.are_in(reader.root) else []
        return " ".join(lines + [hooks.ELSEWHERE(count=elsewhere)] * bool(elsewhere))
    shown = session.shown()
    unseen = [fact for fact in facts if fact.id not in shown]
    first_line = fact_lines.opening(fields.stored_as(reader.default_project), today, has_vault=has_vault)
    text, whole = fact_lines.brief(first_line, unseen, total - len(facts) + len(unseen), reader.served)
    is_news = session.claim(whole) or (unseen and not whole)
    return text if is_news else ""


def _offer(heading: Message, facts: list[Fact], session: Session) -> str:
    shown = session.shown()
    claimed = session.claim(fact.id for fact in facts if fact.id not in shown)
    return fact_lines.offered(heading, [fact for fact in facts if fact.id in claimed]) if claimed else ""
