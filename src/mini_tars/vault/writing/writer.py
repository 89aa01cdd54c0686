"""The `Writer`, through which every change to a vault goes: lock, plan, apply, commit."""

import shlex
import time
from collections.abc import Callable
from datetime import datetime

from mini_tars.common import coerce
from mini_tars.facts.secrets import has_secret
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.vault.display import listed
from mini_tars.vault.notes.note import lines_in
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.finder import Finder
from mini_tars.vault.reading.shown import Shown
from mini_tars.vault.writing import applying, trash
from mini_tars.vault.writing.answer import write_answer, yes_or_no
from mini_tars.vault.writing.journal import Journal
from mini_tars.vault.writing.plan import File, LastingWarning, Plan, Repeated
from mini_tars.vault.writing.planning import Planning
from mini_tars.vault.writing.saving import BeingSaved, Overtaken
from mini_tars.vault.writing.vault_git import VaultGit

# fills in the planning's plan, and may be called more than once
Planner = Callable[[Planning], None]

PATIENCE = 3.0  # seconds of planning again while another program changes the note
_PAUSE = 0.01

_COMMIT = Message("Commit: {done}")


class Writer:
    """The runner of every change to a vault. For a preview, it only plans.

    It takes the lock, finishes an interrupted change, plans, records the plan in the journal,
    applies it, commits, and pushes if it is set to. If it cannot get the lock, it goes ahead with a
    warning and without the journal.
    """

    def __init__(
        self,
        catalog: Catalog,
        finder: Finder,
        shown: Shown,
        clock: Callable[[], datetime],
        *,
        auto_push: bool,
    ) -> None:
        self._catalog, self._finder, self._clock, self._auto_push = (
            catalog,
            finder,
            clock,
            auto_push,
        )
        self._history, self._shown = VaultGit(catalog.root), shown
        self._said: set[str] = set()

    def write(self, planner: Planner, *, preview: object) -> str:
        if coerce.boolean("preview", preview):
            return write_answer(
                self._carry_out(planner, lambda _: None), [_COMMIT(done=phrases.NO())], preview=True
            )
        with applying.turn_to_write(self._catalog.root) as lock_warnings:
            if lock_warnings:
                plan = self._carry_out(planner, applying.apply)
                plan.warnings += lock_warnings
                outcome = self._commit(plan)
            else:
                plan, outcome = self._write_alone(planner)
            for path, file in plan.changes().items():
                self._shown.wrote(path, file.origin, lines_in(file.text) - lines_in(file.old_text))
            plan.warnings = [text for text in plan.warnings if text not in self._said]
            self._said.update(text for text in plan.warnings if isinstance(text, LastingWarning))
        return write_answer(plan, outcome)

    def _write_alone(self, planner: Planner) -> tuple[Plan, list[str]]:
        """Finish what a killed writer left half done, then make and commit this change.

        The lock must be held.
        """
        journal = Journal(self._catalog.root)
        with journal.finishing() as interrupted:
            its_outcome = self._commit(interrupted) if interrupted else []
        try:
            plan = self._carry_out(planner, lambda plan: _apply(plan, journal), interrupted)
        except Repeated as repeated:
            return repeated.args[0], its_outcome
        outcome = self._commit(plan)
        journal.clear()
        if interrupted:
            plan.warnings += [
                say(
                    "an earlier change to {path} had been interrupted, and was finished first.",
                    path=interrupted.path,
                ),
                *interrupted.warnings,
            ]
        return plan, outcome

    def _carry_out(
        self, planner: Planner, apply: Callable[[Plan], None], interrupted: Plan | None = None
    ) -> Plan:
        """Plan and apply the change.

        If another program gets in between, plan again from what it wrote.
        """
        deadline, is_first = time.monotonic() + PATIENCE, True
        while True:
            plan = None
            try:
                apply(plan := self._plan(planner, interrupted))
                return plan
            except Overtaken as overtaken:
                path = overtaken.args[0]
                is_outdated = plan and path == plan.path and not plan.may_plan_again
                is_final = is_outdated and not isinstance(overtaken, BeingSaved)
                if is_final or (time.monotonic() > deadline and not is_first):
                    raise refused(
                        "vault_error",
                        "Another program is changing {path}, so nothing was written. Read it "
                        "again, then repeat.",
                        path=path,
                    ) from None
            is_first = False
            time.sleep(_PAUSE)

    def _plan(self, planner: Planner, interrupted: Plan | None) -> Plan:
        with self._catalog.current() as catalog:
            plan, now = (
                Plan(catalog.root, interrupted=interrupted, last_whole=catalog.last_whole),
                self._clock(),
            )
            try:
                planner(Planning(plan, catalog, self._finder, self._history, self._shown, now))
            except OSError as error:
                raise phrases.ERROR_WRITE(path="<vault>", reason=error.strerror) from error
        self._leave_hidden_notes(plan)
        existing = [file.origin for file in plan.changes().values() if (file.before or b"").strip()]
        if pending := self._history.uncommitted(existing):
            plan.warnings.append(
                say(
                    "there were uncommitted edits in {paths}, and undoing restores only the "
                    "committed text.",
                    paths=listed(pending, most=5),
                )
            )
        try:
            trash.plan_copies(plan, self._history, pending, now)
        except OSError as error:
            raise phrases.ERROR_WRITE(path=trash.TRASH, reason=error.strerror) from error
        if plan.rewrites:
            self._tell_of_unseen(plan)
        return plan

    def _leave_hidden_notes(self, plan: Plan) -> None:
        """Keep a new file from being committed over a note that a sparse checkout hides."""
        new = [
            path
            for path, file in plan.changes().items()
            if file.before is None or path != file.origin
        ]
        for path in self._history.hidden(new):
            refusal = refused(
                "invalid_path",
                "{path} is in git, but this sparse checkout hides it. Bring it in with `git "
                "sparse-checkout add` first.",
                path=path,
            )
            if not plan.files.pop(path).optional:
                raise refusal
            plan.warnings.append(refusal.message)

    def _tell_of_unseen(self, plan: Plan) -> None:
        file = plan.files[plan.path]
        if unseen := self._shown.unseen(plan.path, lines_in(file.old_text) - lines_in(file.text)):
            copy = next(iter(plan.copies), None)
            place = copy or shlex.join(
                ["git", "show", f"{self._history.last_commit(plan.path)}:./{plan.path}"]
            )
            plan.loss = say(
                "This removed {count} line(s) that were never read here. Tell the user. To get "
                "them back, see: {place}",
                count=len(unseen),
                place=place,
            )

    def _commit(self, plan: Plan) -> list[str]:
        """Commit the plan's files unless they add a secret, push if set to, and return lines that
        say what git did.
        """
        files = plan.changes()
        if plan.commit_if_unchanged and plan.path in plan.files:
            files[plan.path] = plan.files[plan.path]
        touched = [*files, *(file.origin for file in files.values())]
        paths = [path for path in dict.fromkeys(touched) if not trash.in_trash(path)]
        revision = None
        if secret := [
            path for path in paths if path in files and self._adds_a_secret(path, files[path])
        ]:
            plan.warnings.append(
                say(
                    "there seems to be a token, key or password in {paths}, so the files are "
                    "written but not committed. Take it out, or commit them yourself.",
                    paths=listed(secret, most=5),
                )
            )
        else:
            revision = self._history.commit(plan.subject, paths, plan.warnings, plan.moved)
        outcome = [_COMMIT(done=yes_or_no(bool(revision)))]
        if revision and self._auto_push:
            outcome.append(say("Push: {done}", done=yes_or_no(self._history.push(plan.warnings))))
        if plan.undo:
            outcome.append(
                say("To undo, from inside the vault: {command}", command=plan.undo(revision))
            )
        return outcome

    def _adds_a_secret(self, path: str, file: File) -> bool:
        """Tell whether committing the file adds a secret to the history, whoever wrote it: it is
        committed whole.
        """
        if file.text is None or not has_secret(f"{path}\n{file.text}"):
            return False
        committed = self._history.committed(file.origin)
        known = set() if committed is None else {file.origin, *lines_in(committed)}
        return has_secret(
            "\n".join(line for line in (path, *file.text.splitlines()) if line not in known)
        )


def _apply(plan: Plan, journal: Journal) -> None:
    journal.record(plan)
    try:
        applying.apply(plan)
    except Exception:  # nothing was written, so there is nothing to finish
        journal.clear()
        raise
