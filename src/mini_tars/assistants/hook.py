"""What the hook says at a session's start, for a prompt, a file or a command, leaving out what the session has."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from mini_tars import fields
from mini_tars.assistants import fact_lines, habits
from mini_tars.assistants.clients import DEFAULT_CAP, Client
from mini_tars.assistants.sessions import AFTER_FAILURE, BRIEFED, OFFERED, Session
from mini_tars.assistants.shell import CommandLine
from mini_tars.common.paths import cited_as
from mini_tars.facts.brief import LONGEST_SHOWN, Reader
from mini_tars.messages import assistants as say
from mini_tars.messages import tools as say_tools
from mini_tars.models import Fact
from mini_tars.service import Service
from mini_tars.transfer.rules import locations

_MOST_CHANGED_FILES = 2
_MOST_IN_A_STOP = 3
_PATH_IN_PROMPT = r"[\w./-]+[./][\w-]+"
_MOST_PATHS, _PROMPT_WITH_PATHS = 20, 3_000
_ROOM_FOR_GUIDANCE = 1_000  # characters of a brief


class Hook:
    """The answers to one session of one client, which works in `folder`."""

    def __init__(self, service: Service, session: Session, client: Client | None, folder: Path) -> None:
        self._service, self._session, self._client, self._folder = service, session, client, folder

    def at_start(self, size: int, *, has_vault: bool) -> str:
        """Return the brief; in a session that has had one, only what is new in it."""
        service, session = self._service, self._session
        candidates = service.foremost(size, self._reader())
        if lost := service.lost():
            session.claim_loss()
        is_empty = not candidates.total and not service.offerable(self._reader()).withheld
        if lost and is_empty:
            return say_tools.HINT_LOSS(count=lost)
        is_unguided = self._client and not self._client.shows_instructions and size >= _ROOM_FOR_GUIDANCE
        sentences = [
            say.BRIEF_EMPTY() if is_empty else self._title(),
            say.WHEN_TO_USE() if is_unguided else say.SAVE(),
            say.TODAY(day=service.today()),
            *([say_tools.HINT_LOSS(count=lost)] if lost else []),
            *([say.VAULT()] if has_vault else []),
            *self._changed_files(),
            *(self._where_else() if is_empty else ()),
        ]
        encoding, most_bytes = self._client.cap if self._client else DEFAULT_CAP
        brief = fact_lines.brief(sentences, candidates, size, service.served)
        while (sent := len(brief.text().encode(encoding, "replace"))) > most_bytes:
            brief = fact_lines.brief(sentences, candidates, len(brief.text()) * most_bytes // sent, service.served)
        offered = session.shown(OFFERED)
        new = session.claim(BRIEFED, (fact.id for fact in brief.facts if fact.id not in offered))
        is_news = new or lost or not brief.facts
        return brief._replace(facts=[fact for fact in brief.facts if fact.id in new]).text() if is_news else ""

    def for_prompt(self, prompt: str) -> str:
        service, session = self._service, self._session
        named = re.findall(_PATH_IN_PROMPT, prompt[:_PROMPT_WITH_PATHS])[:_MOST_PATHS]
        ids, withheld = service.offerable(self._reader([self._folder / name for name in named]))
        shown, offer = session.shown(OFFERED) | session.shown(BRIEFED), ""
        if ids - shown:  # or else no index is built
            habitual = habits.habitual(prompt, session.earlier_prompts())
            offer = self._offer(say.FOR_PROMPT(), service.recall(prompt, withheld | shown, habitual))
        if not session.knows_of_loss() and (lost := service.lost()) and session.claim_loss():
            return f"{say_tools.HINT_LOSS(count=lost)}\n{offer}".rstrip()
        return offer

    def for_files(self, files: Sequence[Path]) -> str:
        """Offer the facts that cite these files, as a reminder if the brief had them."""
        reader = self._reader()._replace(paths=cited_as(files, self._root))
        facts = self._service.citing(reader, self._session.shown(OFFERED), self._session.shown(BRIEFED))
        return self._offer(say.FOR_FILE(), facts, fact_lines.MAX_OFFER)

    def before_command(self, line: CommandLine) -> str:
        """Return the reason to stop a command, or ""."""
        facts = self._service.avoiding(line.matches)
        stopping = self._session.stops((fact.id for fact in facts), line.text)
        shown = [fact for fact in facts if fact.id in stopping][:_MOST_IN_A_STOP]
        return fact_lines.offered(say.STOPPED(), shown, fact_lines.MAX_OFFER) if shown else ""

    def after_failure(self, output: str) -> str:
        ids, withheld = self._service.offerable(self._reader())
        facts = self._service.explaining(output, withheld) if ids else []
        return self._offer(say.FOR_FAILURE(), facts, fact_lines.MAX_OFFER, AFTER_FAILURE)

    def _offer(self, heading: str, facts: list[Fact], longest: int = LONGEST_SHOWN, how: bytes = OFFERED) -> str:
        claimed = self._session.claim(how, (fact.id for fact in facts))
        return fact_lines.offered(heading, [fact for fact in facts if fact.id in claimed], longest) if claimed else ""

    @property
    def _root(self) -> Path:
        return self._service.root or self._folder

    def _reader(self, files: Sequence[Path] = ()) -> Reader:
        """Describe the client, at work on these files and on any file of its folder."""
        client, paths = self._client, cited_as([*files, self._folder / "_"], self._root)
        if not client:
            return Reader(paths=paths)
        rules = client.rules
        return Reader(lambda name: rules.loads(self._root / name, self._root, self._folder), rules.has_memories, paths)

    def _title(self) -> str:
        project = fields.stored_as(self._service.default_project)
        return say.BRIEF_PROJECT(project=fact_lines.quote(project, 120)) if project else say.BRIEF_GENERAL()

    def _changed_files(self) -> list[str]:
        """Return a sentence for each of the first files that should be imported again."""
        root, files = self._service.root, self._service.files_to_import()[:_MOST_CHANGED_FILES]
        names = (file.relative_to(root) if root and file.is_relative_to(root) else file for file in files)
        return [say.FILE_CHANGED(file=fact_lines.quote(name.as_posix(), 120)) for name in names]

    def _where_else(self) -> list[str]:
        """Return what to say of the rule files and other projects that an empty memory could be filled from."""
        root, elsewhere = self._service.root, sum(project.active for project in self._service.projects())
        sentences = [say.RULE_FILES()] if root and locations.are_in(root) else []
        for own, other in self._service.possible_joins()[:1]:
            command = shlex.join(["mini-tars", "projects", "rename", own, other])
            return [*sentences, say.POSSIBLE_JOIN(command=fact_lines.quote(command, 300))]
        return [*sentences, say.ELSEWHERE(count=elsewhere)] if elsewhere else sentences
