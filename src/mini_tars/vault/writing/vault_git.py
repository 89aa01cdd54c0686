"""A vault's git repository, which may be above it or missing: committing, pushing and reading its
history.
"""

import json
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from mini_tars.common import git
from mini_tars.common.text import nfc, shorten, to_json
from mini_tars.messages import Message, say
from mini_tars.vault.display import listed
from mini_tars.vault.writing.plan import LastingWarning

SUBJECT = "docs(vault): "
_MOVED = "Mini-Tars-Moved"  # the trailer of a move, whose value is the two paths as a JSON list
_COMMIT_SECONDS = 120  # the user's hooks run too
_PUSH_SECONDS = 30
# What git keeps in its folder while each of these waits for the user.
_STOPPED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}

_GIT_FAILED = Message("the files are written, but git did not commit them: {reason}")


class VaultGit:
    """The git commands that are run in a vault, to commit and push a change and to look up what is
    committed.
    """

    def __init__(self, root: Path) -> None:
        self._root = root

    def exists(self) -> bool:
        """Tell whether the vault is in a repository.

        A vault that the repository above it ignores is not.
        """
        ignored = self._would_ignore_a_note().status
        return ignored == 1 or (ignored == 0 and bool(self._git("ls-files").output))

    def _would_ignore_a_note(self) -> git.GitResult:
        return self._git("check-ignore", "-q", "--no-index", "note.md")

    def committed(self, path: str, revision: str = "HEAD") -> str | None:
        """Return the file's text at `revision`, or None if git does not have it."""
        found = self._git("cat-file", "blob", f"{revision}:./{path}")
        return found.output if found.status == 0 else None

    def uncommitted(self, paths: list[str]) -> list[str]:
        """Return those of `paths` that git could commit, and that differ from `HEAD`."""
        changed = ("diff", "--name-only", "--no-renames", "--relative", "HEAD")
        return self._among(paths, changed, ("ls-files", "--others", "--exclude-standard"))

    def hidden(self, paths: list[str]) -> list[str]:
        """Return those of `paths` that git tracks, but keeps off the disk in a sparse checkout."""
        entries = (
            nfc(self._git("ls-files", "-t", "-z", "--", *_literal(paths)).output).split("\0")
            if paths
            else ()
        )
        return [path for path in paths if f"S {nfc(path)}" in entries]

    def last_commit(self, path: str) -> str:
        return self._git(
            "rev-list", "-n1", "--abbrev-commit", "HEAD", "--", *_literal([path])
        ).output.strip()

    def commit(
        self, subject: str, paths: list[str], warnings: list[str], move: tuple[str, str] | None
    ) -> str | None:
        """Commit these paths alone, and return the commit's id.

        If there is none, `warnings` gets the reason.

        A `move`, from one path to another, is recorded in a trailer.
        """
        if not self.exists():
            probe = self._would_ignore_a_note()
            broken = probe.status == 128 and any(
                (each / ".git").exists() for each in (self._root, *self._root.parents)
            )
            warnings.append(
                _GIT_FAILED(reason=self._complaint(probe))
                if broken
                else LastingWarning(say("the vault is not under git."))
            )
            return None
        if obstacle := self._obstacle():
            warnings.append(obstacle)
            return None
        if nested := [path for path in paths if self._in_another_repository(path)]:
            warnings.append(
                say(
                    "written but not committed, being in a submodule or another repository: "
                    "{paths}. Commit there.",
                    paths=listed(nested, most=5),
                )
            )
            paths = [path for path in paths if not self._in_another_repository(path)]
        tracked = set(self._among(paths, ("ls-files",)))
        new = [path for path in paths if path not in tracked and (self._root / path).exists()]
        ignored = [
            path for path in new if self._git("check-ignore", "-q", "--", f"./{path}").status == 0
        ]
        warnings += [say("git ignores {path}.", path=path) for path in ignored]
        new = [path for path in new if path not in ignored]
        chosen = [*(path for path in paths if path in tracked), *new]
        if not chosen or not (
            new
            or self._git("diff", "--quiet", "--no-ext-diff", "HEAD", "--", *_literal(chosen)).status
        ):
            warnings.append(say("there was nothing new for this call to commit."))
            return None
        outcome = self._patiently("add", "--intent-to-add", "--", *_literal(new)) if new else None
        if outcome is None or outcome.status == 0:
            message = SUBJECT + subject + (f"\n\n{_MOVED}: {to_json(move)}" if move else "")
            outcome = self._patiently(
                "commit", "--quiet", "--only", "-m", message, "--", *_literal(chosen)
            )
        if outcome.status == 0:
            return self._git("rev-parse", "HEAD").output.strip()
        if new:  # leave the index as it was
            self._git(
                "rm", "--quiet", "--cached", "--force", "--ignore-unmatch", "--", *_literal(new)
            )
        warnings.append(_GIT_FAILED(reason=self._complaint(outcome)))
        return None

    def _obstacle(self) -> str | None:
        """Return a warning if a commit would be on no branch, or part of an unfinished rebase,
        merge or the like.
        """
        folder = self._root / self._git("rev-parse", "--git-dir").output.removesuffix("\n")
        if stopped := next(
            (command for name, command in _STOPPED.items() if os.path.exists(folder / name)), None
        ):
            return say(
                "a git {command} is in progress, so the files are written but not committed. "
                "Finish it, then commit them: aborting it can discard this change.",
                command=stopped,
            )
        return (
            say(
                "git is on no branch (detached HEAD), so the files are written but not committed. "
                "Switch to a branch, then commit them."
            )
            if self._git("symbolic-ref", "-q", "HEAD").status == 1
            else None
        )

    def _in_another_repository(self, path: str) -> bool:
        return any(
            os.path.exists(self._root / folder / ".git") for folder in Path(path).parents[:-1]
        )

    def push(self, warnings: list[str]) -> bool:
        outcome = self._git("push", seconds=_PUSH_SECONDS)
        if outcome.status != 0:
            warnings.append(say("the push failed: {reason}", reason=self._complaint(outcome)))
        return outcome.status == 0

    def moves_of(self, path: str) -> Iterator[tuple[str, str]]:
        """Yield our own moves that brought a note to `path`, newest first: the commit, and where
        the note was.
        """
        layout = f"--format=%H%x00%(trailers:key={_MOVED},valueonly,separator=%x00)"
        log = self._git(
            "log", "-n", "5000", "--no-show-signature", layout, "-F", f"--grep={_MOVED}: "
        )
        for line in log.output.split("\n")[:-1]:
            revision, trailer, *_ = line.split("\0")
            if earlier := _moved_from(path, trailer):
                path = earlier
                yield revision, earlier

    def _among(self, paths: list[str], *listings: tuple[str, ...]) -> list[str]:
        """Return those of `paths` that any of these git commands lists."""
        outputs = (
            self._git(*listing, "-z", "--", *_literal(paths)).output
            for listing in listings
            if paths
        )
        found = {nfc(path) for output in outputs for path in output.split("\0")}
        return [path for path in paths if nfc(path) in found]

    def _patiently(self, *arguments: str) -> git.GitResult:
        """Run git, and try again while another git, such as a sync plugin's, holds the index."""
        for pause in (0.1, 0.4, 1.5, 0):
            outcome = self._git(*arguments, seconds=_COMMIT_SECONDS)
            if outcome.status != 128 or "index.lock" not in outcome.complaint:
                break
            time.sleep(pause)
        return outcome

    def _complaint(self, outcome: git.GitResult) -> str:
        text = " ".join(
            (outcome.complaint or outcome.output).replace(self._root.as_posix(), "<vault>").split()
        )
        return (
            shorten(text, 400)
            or (
                Message("it ran out of time")
                if outcome.status is None
                else Message("it gave no reason; a hook may have refused")
            )()
        )

    def _git(self, *arguments: str, seconds: float = 30) -> git.GitResult:
        return git.run(self._root, *arguments, seconds=seconds)


def _moved_from(path: str, trailer: str) -> str | None:
    """Return where a note was, if the commit with this trailer moved it to `path`."""
    try:
        old, new = json.loads(trailer)
    except (ValueError, TypeError):  # it was reworded by hand
        return None
    return str(old) if new == path else None


def _literal(paths: Iterable[str]) -> list[str]:
    """Mark each path as literal for git.

    The user's hooks would inherit `--literal-pathspecs`, so it is not used.
    """
    return [f":(literal){path}" for path in paths]
