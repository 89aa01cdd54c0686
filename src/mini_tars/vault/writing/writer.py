"""The `Writer`, through which every change to a vault goes: lock, plan, apply, commit."""

import shlex
import time
from collections.abc import Callable
from datetime import datetime

from mini_tars.common import coerce
from mini_tars.messages import phrases, refused, say
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.finder import Finder
from mini_tars.vault.reading.shown import Shown
from mini_tars.vault.writing import applying, trash
from mini_tars.vault.writing.answer import write_answer, yes_or_no
from mini_tars.vault.writing.committing import Committer
from mini_tars.vault.writing.journal import Journal
from mini_tars.vault.writing.plan import LastingWarning, Plan, Repeated
from mini_tars.vault.writing.planning import Planning
from mini_tars.vault.writing.saving import BeingSaved, Overtaken
from mini_tars.vault.writing.vault_git import VaultGit

# A planner fills in the planning's plan. It may be called more than once.
Planner = Callable[[Planning], None]

PATIENCE = 3.0  # seconds of planning again while another program changes the note
_PAUSE_SECONDS = 0.01


class Writer:
    """The runner of every change to a vault.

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
        self._catalog = catalog
        self._finder = finder
        self._shown = shown
        self._clock = clock
        self._auto_push = auto_push
        self._history = VaultGit(catalog.root)
        self._committer = Committer(self._history)
        self._warned_of: set[str] = set()

    def write(self, planner: Planner, *, preview: object) -> str:
        """Make a planner's change, and return the tool's answer. A `preview` only plans it."""
        if coerce.boolean("preview", preview):
            plan = self._carry_out(planner, apply=lambda _: None)
            return write_answer(plan, [_commit_line(done=False)], preview=True)

        with applying.turn_to_write(self._catalog.root) as lock_warnings:
            if lock_warnings:
                plan = self._carry_out(planner, applying.apply)
                plan.warnings += lock_warnings
                git_lines = self._commit(plan)
            else:
                plan, git_lines = self._write_under_lock(planner)
            for path, file in plan.changes().items():
                self._shown.wrote(path, file.origin, file.added_lines())
            self._drop_repeated_warnings(plan)
        return write_answer(plan, git_lines)

    def _drop_repeated_warnings(self, plan: Plan) -> None:
        plan.warnings = [text for text in plan.warnings if text not in self._warned_of]
        self._warned_of.update(text for text in plan.warnings if isinstance(text, LastingWarning))

    def _write_under_lock(self, planner: Planner) -> tuple[Plan, list[str]]:
        """Finish what a killed writer left half done, then make and commit this change.

        Returns the plan, and the lines that say what git did.
        """
        journal = Journal(self._catalog.root)
        interrupted_git_lines = []
        with journal.finishing() as interrupted:
            if interrupted:
                interrupted_git_lines = self._commit(interrupted)

        try:
            plan = self._carry_out(planner, lambda plan: _apply(plan, journal), interrupted)
        except Repeated as repeated:
            return repeated.plan, interrupted_git_lines
        git_lines = self._commit(plan)
        journal.clear()

        if interrupted:
            plan.warnings.append(
                say(
                    "an earlier change to {path} had been interrupted, and was finished first.",
                    path=interrupted.path,
                )
            )
            plan.warnings += interrupted.warnings
        return plan, git_lines

    def _carry_out(
        self, planner: Planner, apply: Callable[[Plan], None], interrupted: Plan | None = None
    ) -> Plan:
        """Plan and apply the change.

        If another program gets in between, plan again from what it wrote.
        """
        deadline = time.monotonic() + PATIENCE
        is_retry = False
        while True:
            plan = None
            try:
                plan = self._plan(planner, interrupted)
                apply(plan)
                return plan
            except Overtaken as overtaken:
                is_out_of_time = is_retry and time.monotonic() > deadline
                if is_out_of_time or not _may_plan_again(plan, overtaken):
                    raise refused(
                        "vault_error",
                        "Another program is changing {path}, so nothing was written. Read it "
                        "again, then repeat.",
                        path=overtaken.path,
                    ) from None
            is_retry = True
            time.sleep(_PAUSE_SECONDS)

    def _plan(self, planner: Planner, interrupted: Plan | None) -> Plan:
        """Run the planner, and add the precautions that every plan needs."""
        with self._catalog.current() as catalog:
            plan = Plan(
                catalog.root,
                interrupted=interrupted,
                last_whole=catalog.last_whole,
                exclusions=catalog.exclusions,
            )
            now = self._clock()
            try:
                planner(Planning(plan, catalog, self._finder, self._history, self._shown, now))
            except OSError as error:
                raise phrases.ERROR_WRITE(path="<vault>", reason=error.strerror) from error
        self._leave_notes_off_the_disk(plan)
        self._protect_uncommitted_text(plan, now)
        if plan.rewrites:
            self._tell_of_unseen_lines(plan)
        return plan

    def _leave_notes_off_the_disk(self, plan: Plan) -> None:
        """Keep a new file from being committed over a note that a sparse checkout hides."""
        new_paths = []
        for path, file in plan.changes().items():
            if file.before is None or path != file.origin:
                new_paths.append(path)
        for path in self._history.hidden(new_paths):
            refusal = refused(
                "invalid_path",
                "{path} is in git, but this sparse checkout hides it. Bring it in with `git "
                "sparse-checkout add` first.",
                path=path,
            )
            file = plan.files.pop(path)
            if not file.optional:
                raise refusal
            plan.warnings.append(refusal.message)

    def _protect_uncommitted_text(self, plan: Plan, now: datetime) -> None:
        """Keep the user's drafts out of the commit, and plan copies of what would be lost."""
        self._committer.mark_drafts(plan)
        try:
            trash.plan_copies(plan, self._history, now)
        except OSError as error:
            raise phrases.ERROR_WRITE(path=trash.TRASH, reason=error.strerror) from error

    def _tell_of_unseen_lines(self, plan: Plan) -> None:
        """Say how to get back any removed lines that the caller has never been shown."""
        removed = plan.files[plan.path].removed_lines()
        unseen = self._shown.unseen(plan.path, removed)
        if not unseen:
            return
        if plan.copies:
            place = next(iter(plan.copies))
        else:
            revision = self._history.last_commit(plan.path)
            place = shlex.join(["git", "show", f"{revision}:./{plan.path}"])
        plan.loss = say(
            "This removed {count} line(s) that were never read here. Tell the user. To get "
            "them back, see: {place}",
            count=len(unseen),
            place=place,
        )

    def _commit(self, plan: Plan) -> list[str]:
        """Commit the plan's files, push if set to, and return the lines that say what git did."""
        revision = self._committer.commit(plan)
        lines = [_commit_line(done=bool(revision))]
        if revision and self._auto_push:
            is_pushed = self._history.push(plan.warnings)
            lines.append(say("Push: {done}", done=yes_or_no(is_pushed)))
        if plan.undo:
            command = plan.undo(revision)
            lines.append(say("To undo, from inside the vault: {command}", command=command))
        return lines


def _may_plan_again(plan: Plan | None, overtaken: Overtaken) -> bool:
    """Tell whether a plan may be made anew. It is None if it was overtaken while being made."""
    if plan is None or isinstance(overtaken, BeingSaved):
        return True
    return plan.may_plan_again or overtaken.path != plan.path


def _apply(plan: Plan, journal: Journal) -> None:
    journal.record(plan)
    try:
        applying.apply(plan)
    except Exception:  # nothing was written, so there is nothing to finish
        journal.clear()
        raise


def _commit_line(*, done: bool) -> str:
    return say("Commit: {done}", done=yes_or_no(done))
