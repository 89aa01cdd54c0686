"""The one way in which a vault is changed: lock, plan, apply, commit."""

from collections.abc import Callable
from datetime import datetime

from mini_tars.common import coerce
from mini_tars.messages import vault_applying
from mini_tars.vault.display import listed, write_answer, yes_or_no
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.finder import Finder
from mini_tars.vault.writing import applying
from mini_tars.vault.writing.draft import Draft
from mini_tars.vault.writing.history import History
from mini_tars.vault.writing.plan import Plan

Planner = Callable[[Draft], None]  # fills in the draft's plan, and may be called more than once

_ATTEMPTS = 3


class Writer:
    def __init__(self, catalog: Catalog, finder: Finder, clock: Callable[[], datetime], *, auto_push: bool) -> None:
        self._catalog, self._finder, self._clock, self._auto_push = catalog, finder, clock, auto_push
        self._history = History(catalog.root)

    def write(self, planner: Planner, *, preview: object) -> str:
        if coerce.boolean("preview", preview):
            return write_answer(self._plan(planner), [vault_applying.COMMIT(done=vault_applying.NO())], preview=True)
        with applying.turn_to_write(self._catalog.root) as warnings:
            plan = self._carry_out(planner)
            plan.warnings += warnings
            revision = self._commit(plan)
            outcome = [vault_applying.COMMIT(done=yes_or_no(bool(revision)))]
            if revision and self._auto_push:
                outcome.append(vault_applying.PUSH(done=yes_or_no(self._history.push(plan.warnings))))
        if plan.undo:
            outcome.append(vault_applying.UNDO(command=plan.undo(revision)))
        return write_answer(plan, outcome)

    def _plan(self, planner: Planner) -> Plan:
        with self._catalog.current() as catalog:
            plan = Plan(catalog.root)
            try:
                planner(Draft(plan, catalog, self._finder, self._history, self._clock()))
            except OSError as error:
                raise vault_applying.ERROR_WRITE(path="<vault>", reason=error.strerror) from error
        existing = [file.origin for file in plan.changes().values() if (file.before or b"").strip()]
        if pending := self._history.uncommitted(existing):
            plan.warnings.append(vault_applying.UNCOMMITTED_EDITS(paths=listed(pending, most=5)))
        return plan

    def _carry_out(self, planner: Planner) -> Plan:
        """If another program gets in between, plan again from what it wrote."""
        for _ in range(_ATTEMPTS):
            plan = self._plan(planner)
            try:
                applying.apply(plan)
            except applying.Overtaken as overtaken:
                path = overtaken.args[0]
                if path == plan.path and not plan.may_plan_again:
                    break
            else:
                return plan
        raise vault_applying.ERROR_OVERTAKEN(path=path)

    def _commit(self, plan: Plan) -> str | None:
        changes = plan.changes()
        touched = [*changes, *(file.origin for file in changes.values())]
        if plan.commit_if_unchanged:
            touched.append(plan.path)
        return self._history.commit(plan.subject, list(dict.fromkeys(touched)), plan.warnings)
