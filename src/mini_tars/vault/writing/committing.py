"""Committing a change, so that a commit holds only our own text and adds no secret."""

from mini_tars.facts.secrets import lines_with_secrets
from mini_tars.messages import Message, say
from mini_tars.vault.display import listed
from mini_tars.vault.notes.note import lines_in
from mini_tars.vault.writing import applying, trash
from mini_tars.vault.writing.plan import File, Plan
from mini_tars.vault.writing.vault_git import VaultGit

_HAS_DRAFTS = Message(
    "{paths}: written but not committed, since it also has text by the user that is not committed."
)
_OVERWRITTEN = Message(
    "another program changed {paths} just after this edit, which may be lost. Read it again."
)


class Committer:
    """Git commits a file whole, so one that also has the user's drafts is left for the user."""

    def __init__(self, history: VaultGit) -> None:
        self._history = history
        # What we wrote and could not commit, by path. It is no draft of the user's.
        self._left_uncommitted: dict[str, bytes | None] = {}

    def mark_drafts(self, plan: Plan) -> None:
        """Mark the files of a plan that have uncommitted text which is not ours."""
        with_text = [file for file in _files_of(plan).values() if (file.before or b"").strip()]
        uncommitted = self._history.uncommitted([file.origin for file in with_text])
        for file in with_text:
            is_ours = self._left_uncommitted.get(file.origin) == file.before
            file.has_drafts = file.origin in uncommitted and not is_ours

    def commit(self, plan: Plan) -> str | None:
        """Commit a plan that has been applied, and return the commit's id if it has this change."""
        files = _files_of(plan)
        with_drafts = [path for path, file in files.items() if _keeps_drafts(path, file)]
        ours = {path: file for path, file in files.items() if path not in with_drafts}
        self._left_uncommitted |= {path: file.after for path, file in ours.items()}

        overwritten = _overwritten(plan, files)
        _warn(plan, _HAS_DRAFTS, with_drafts)
        _warn(plan, _OVERWRITTEN, overwritten)
        ours = {path: file for path, file in ours.items() if path not in overwritten}
        if plan.path in (*with_drafts, *overwritten):  # the rest makes no sense without it
            return None
        if self._warn_of_secrets(plan, ours):
            return None

        touched = dict.fromkeys([*ours, *(file.origin for file in ours.values())])
        paths = [path for path in touched if not trash.in_trash(path)]
        revision = self._history.commit(plan.subject, paths, plan.warnings, plan.moved)
        # Git reads the disk by itself, so another program may have got in between.
        overwritten = _overwritten(plan, ours)
        _warn(plan, _OVERWRITTEN, overwritten)
        if not revision or any(self._lacks(revision, path, ours[path]) for path in overwritten):
            return None
        for path in ours:
            del self._left_uncommitted[path]
        return revision

    def _lacks(self, revision: str, path: str, file: File) -> bool:
        """Tell whether a commit lacks our change to a file."""
        committed = lines_in(self._history.committed(path, revision))
        return not file.added_lines() <= committed or bool(file.removed_lines() & committed)

    def _warn_of_secrets(self, plan: Plan, files: dict[str, File]) -> bool:
        """Warn if committing these files would add a secret, and tell whether it would."""
        outside_the_trash = [path for path in files if not trash.in_trash(path)]
        with_secrets = [
            path for path in outside_the_trash if self._adds_a_secret(path, files[path])
        ]
        if not with_secrets:
            return False
        plan.warnings.append(
            say(
                "there seems to be a token, key or password in {paths}, so the files are "
                "written but not committed. Take it out, or commit them yourself.",
                paths=listed(with_secrets, most=5),
            )
        )
        return True

    def _adds_a_secret(self, path: str, file: File) -> bool:
        """Tell whether committing the file adds a secret to the history."""
        if file.text is None:
            return False
        lines = lines_with_secrets(f"{path}\n{file.text}")
        if not lines:
            return False
        committed = self._history.committed(file.origin)
        if committed is None:
            return True
        return not lines <= {file.origin, *lines_in(committed)}


def _files_of(plan: Plan) -> dict[str, File]:
    """Return the files that a plan's commit is about, by path."""
    files = plan.changes()
    if plan.commit_if_unchanged and plan.path in plan.files:
        files[plan.path] = plan.files[plan.path]
    return files


def _keeps_drafts(path: str, file: File) -> bool:
    is_deleted = file.text is None or trash.in_trash(path)
    return file.has_drafts and not is_deleted


def _overwritten(plan: Plan, files: dict[str, File]) -> list[str]:
    """Return the paths of the files that are no longer as we wrote them."""
    return [
        path for path, file in files.items() if not applying.holds(plan.root / path, file.after)
    ]


def _warn(plan: Plan, message: Message, paths: list[str]) -> None:
    if paths:
        plan.warnings.append(message(paths=listed(paths, most=5)))
