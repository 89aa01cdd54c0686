"""The one way in which a vault is changed: plan, apply, commit, answer."""

import os
import shlex
from collections.abc import Callable
from datetime import datetime
from typing import Any

from mini_tars.common import coerce
from mini_tars.common.text import nfc
from mini_tars.messages import vault, vault_writing
from mini_tars.vault.planners import editing, learning, moving
from mini_tars.vault.reading.answers import listed
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.finder import Finder
from mini_tars.vault.writing import applying
from mini_tars.vault.writing.draft import Draft
from mini_tars.vault.writing.history import History
from mini_tars.vault.writing.plan import Plan

PLANNERS: dict[str, Callable[..., None]] = {
    "write_note": editing.write_note,
    "edit_note": editing.edit_note,
    "learn": learning.learn,
    "move": moving.move,
    "delete": moving.delete,
}
_ATTEMPTS = 3


class Writing:
    def __init__(self, catalog: Catalog, finder: Finder, clock: Callable[[], datetime], *, auto_push: bool) -> None:
        self._catalog, self._finder, self._clock, self._auto_push = catalog, finder, clock, auto_push
        self._history = History(catalog.root)

    def call(self, name: str, *, preview: object = None, **arguments: Any) -> str:
        if coerce.boolean("preview", preview):
            return _answer(self._plan(name, arguments), [vault_writing.COMMIT(done=vault_writing.NO())], preview=True)
        with applying.turn_to_write(self._catalog.root) as alone:
            plan = self._carry_out(name, arguments)
            if not alone:
                plan.warnings.append(vault_writing.OVERLAP())
            changes = plan.changes()
            touched = [*changes, *(file.origin for file in changes.values())]
            if name == "write_note":  # even if unchanged: repeating the call then repeats a commit that failed
                touched.append(plan.path)
            revision = self._history.commit(plan.subject, list(dict.fromkeys(touched)), plan.warnings)
            lines = [vault_writing.COMMIT(done=(vault_writing.YES if revision else vault_writing.NO)())]
            if revision and self._auto_push:
                lines.append(
                    vault_writing.PUSH(
                        done=(vault_writing.YES if self._history.push(plan.warnings) else vault_writing.NO)()
                    )
                )
        if name == "delete":
            lines.append(vault_writing.UNDO(command=_undo(plan, revision)))
        return _answer(plan, lines)

    def _plan(self, name: str, arguments: dict[str, Any]) -> Plan:
        with self._catalog.current() as catalog:
            draft = Draft(Plan(catalog.root), catalog, self._finder, self._history, self._clock())
            try:
                PLANNERS[name](draft, **arguments)
            except OSError as error:
                raise vault_writing.ERROR_WRITE(path="<vault>", reason=error.strerror) from error
        existing = [file.origin for file in draft.plan.changes().values() if (file.before or b"").strip()]
        if pending := self._history.uncommitted(existing):
            draft.plan.warnings.append(vault_writing.UNCOMMITTED_EDITS(paths=listed(pending, most=5)))
        return draft.plan

    def _carry_out(self, name: str, arguments: dict[str, Any]) -> Plan:
        """If another program gets in between, plan again from what it wrote."""
        for _ in range(_ATTEMPTS):
            plan = self._plan(name, arguments)
            try:
                applying.apply(plan)
            except applying.Overtaken as overtaken:
                path = overtaken.args[0]
                if name in ("write_note", "delete") and path == plan.path:
                    break  # these two would then discard what the caller has never seen
            else:
                return plan
        raise vault_writing.ERROR_OVERTAKEN(path=path)


def _undo(plan: Plan, revision: str | None) -> str:
    path = "./" * plan.path.startswith((":", "-")) + plan.path
    if plan.path in plan.files:
        return f"git checkout {f'{revision}^' if revision else 'HEAD'} -- {shlex.quote(path)}"
    return shlex.join(["move" if os.name == "nt" else "mv", next(iter(plan.changes())), path])


def _answer(plan: Plan, outcome: list[str], *, preview: bool = False) -> str:
    moved = plan.headline == vault_writing.MOVED
    subject = nfc(f"{plan.files[plan.path].origin} → {plan.path}" if moved else plan.path)
    lines = [(vault_writing.PREVIEW() + " ") * preview + plan.headline(path=subject)]
    lines += [vault_writing.REASON(text=plan.reason)] if plan.reason else []
    for key, paths in plan.details.items():
        lines.append(key(paths=listed((path for path in paths if path in plan.files), empty=vault_writing.NOTHING)))
    lines += outcome + [vault.WARNING(text=text) for text in plan.warnings]
    heading = (vault_writing.DIFF_TO_SHOW if plan.details else vault_writing.DIFF)()
    return "\n".join([*lines, "", heading, plan.diff() or vault_writing.NOTHING()])
