"""A vault's git repository, which may be above it or missing: commits, pushes and history."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from mini_tars.common import git
from mini_tars.common.text import nfc, shorten, to_json
from mini_tars.messages import say
from mini_tars.vault.display import listed
from mini_tars.vault.writing.plan import LastingWarning

SUBJECT = "docs(vault): "  # how every commit's subject begins
_MOVE_TRAILER = "Mini-Tars-Moved"  # its value is the two paths, as a JSON list
_MANIFESTS = """
    package.json pyproject.toml setup.py Cargo.toml go.mod pom.xml build.gradle build.gradle.kts
    Gemfile composer.json CMakeLists.txt mix.exs pubspec.yaml Package.swift
    """.split()
_COMMIT_SECONDS = 120  # the user's hooks run too
_PUSH_SECONDS = 30
_RETRY_PAUSE_SECONDS = (0.1, 0.4, 1.5, 0)  # after each attempt

# Exit statuses: of any git command, and then of `git check-ignore`.
_FATAL = 128
_IGNORED = 0
_NOT_IGNORED = 1

# The commands that can wait for the user, by what git keeps in its folder meanwhile.
_UNFINISHED_COMMANDS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class VaultGit:
    """The git commands that are run in a vault."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def exists(self) -> bool:
        """Tell whether the vault is in a repository.

        A vault that the repository above it ignores is not.
        """
        status = self._check_ignore_of_any_note().status
        if status == _IGNORED:
            return bool(self._git("ls-files").output)
        return status == _NOT_IGNORED

    def committed(self, path: str, revision: str = "HEAD") -> str | None:
        """Return the file's text at `revision`, or None if git does not have it."""
        result = self._git("cat-file", "blob", f"{revision}:./{path}")
        return result.output if result.status == 0 else None

    def uncommitted(self, paths: list[str]) -> list[str]:
        """Return those of `paths` that differ from `HEAD`, or that git does not track."""
        changed = ("diff", "--name-only", "--no-renames", "--relative", "HEAD")
        untracked = ("ls-files", "--others")  # an ignored note too, since a move may uncover it
        return self._listed_by(paths, changed, untracked)

    def hidden(self, paths: list[str]) -> list[str]:
        """Return those of `paths` that git tracks, but keeps off the disk in a sparse checkout."""
        if not paths:
            return []
        output = self._git("ls-files", "-t", "-z", "--", *_literal(paths)).output
        entries = nfc(output).split("\0")
        return [path for path in paths if f"S {nfc(path)}" in entries]

    def last_commit(self, path: str) -> str:
        """Return the short id of the last commit that changed a file."""
        result = self._git("rev-list", "-n1", "--abbrev-commit", "HEAD", "--", *_literal([path]))
        return result.output.strip()

    def moves_of(self, path: str) -> Iterator[tuple[str, str]]:
        """Yield our own moves that brought a note to `path`, newest first.

        Each is the commit, and where the note was before it.
        """
        columns = f"--format=%H%x00%(trailers:key={_MOVE_TRAILER},valueonly,separator=%x00)"
        only_moves = f"--grep={_MOVE_TRAILER}: "
        log = self._git("log", "-n", "5000", "--no-show-signature", columns, "-F", only_moves)
        for line in log.output.split("\n")[:-1]:
            revision, trailer, *_ = line.split("\0")
            earlier_path = _moved_from(path, trailer)
            if earlier_path:
                path = earlier_path
                yield revision, earlier_path

    def commit(
        self, subject: str, paths: list[str], warnings: list[str], move: tuple[str, str] | None
    ) -> str | None:
        """Commit these paths alone, and return the commit's id.

        If there is no commit, `warnings` gets the reason. A `move`, from one path to another, is
        recorded in a trailer.
        """
        obstacle = self._obstacle()
        if obstacle:
            warnings.append(obstacle)
            return None

        paths = self._without_nested(paths, warnings)
        tracked = self._listed_by(paths, ("ls-files",))
        new = self._addable(paths, set(tracked), warnings)
        if not new and not self._differ_from_head(tracked):
            warnings.append(say("there was nothing new for this call to commit."))
            return None

        message = SUBJECT + subject
        if move:
            message += f"\n\n{_MOVE_TRAILER}: {to_json(move)}"
        result = self._add_and_commit(message, tracked, new)
        if result.status == 0:
            return self._git("rev-parse", "HEAD").output.strip()
        if new:
            self._take_out_of_index(new)
        warnings.append(self._failure_warning(result))
        return None

    def push(self, warnings: list[str]) -> bool:
        """Push, and tell whether that worked. If not, `warnings` gets the reason."""
        result = self._git("push", seconds=_PUSH_SECONDS)
        if result.status == 0:
            return True
        warnings.append(say("the push failed: {reason}", reason=self._complaint(result)))
        return False

    def _obstacle(self) -> str | None:
        """Return a warning if no commit can be made now.

        There may be no repository or no branch, or an unfinished rebase, merge or the like.
        """
        if not self.exists():
            return self._no_repository_warning()
        if self._is_part_of_a_larger_repository():
            return say(
                "the vault is in a repository that holds other work, so the files are "
                "written but not committed on its branch."
            )
        git_folder = self._root / self._git("rev-parse", "--git-dir").output.removesuffix("\n")
        for name, command in _UNFINISHED_COMMANDS.items():
            if os.path.exists(git_folder / name):
                return say(
                    "a git {command} is in progress, so the files are written but not committed. "
                    "Finish it, then commit them: aborting it can discard this change.",
                    command=command,
                )
        if self._git("symbolic-ref", "-q", "HEAD").status == 1:
            return say(
                "git is on no branch (detached HEAD), so the files are written but not committed. "
                "Switch to a branch, then commit them."
            )
        return None

    def _is_part_of_a_larger_repository(self) -> bool:
        """Tell whether the repository is a program's, or has files outside the vault.

        Its own dotfiles do not count.
        """
        if any((self._root / name).is_file() for name in _MANIFESTS):
            return True
        if os.path.lexists(self._root / ".git"):
            return False
        every_file = ("ls-files", "--cached", "--others", "--exclude-standard")
        outside = (":/", ":(exclude).", ":(top,exclude).*")
        result = self._git(*every_file, "--", *outside)
        return result.status != 0 or bool(result.output)

    def _no_repository_warning(self) -> str:
        """Return git's complaint if there is a repository that it cannot use."""
        result = self._check_ignore_of_any_note()
        folders = (self._root, *self._root.parents)
        if result.status == _FATAL and any((folder / ".git").exists() for folder in folders):
            return self._failure_warning(result)
        return LastingWarning(say("the vault is not under git."))

    def _check_ignore_of_any_note(self) -> git.GitResult:
        return self._git("check-ignore", "-q", "--no-index", "note.md")

    def _without_nested(self, paths: list[str], warnings: list[str]) -> list[str]:
        """Leave out, with a warning, the paths that are in a repository inside the vault."""
        nested = [path for path in paths if self._is_in_another_repository(path)]
        if nested:
            warnings.append(
                say(
                    "written but not committed, being in a submodule or another repository: "
                    "{paths}. Commit there.",
                    paths=listed(nested, most=5),
                )
            )
        return [path for path in paths if path not in nested]

    def _is_in_another_repository(self, path: str) -> bool:
        folders = Path(path).parents[:-1]  # the last is the vault itself
        return any(os.path.exists(self._root / folder / ".git") for folder in folders)

    def _addable(self, paths: list[str], tracked: set[str], warnings: list[str]) -> list[str]:
        """Return those of `paths` that are new to git, and warn of any that it ignores."""
        addable = []
        for path in paths:
            if path in tracked or not (self._root / path).exists():
                continue
            if self._git("check-ignore", "-q", "--", f"./{path}").status == _IGNORED:
                warnings.append(say("git ignores {path}.", path=path))
            else:
                addable.append(path)
        return addable

    def _differ_from_head(self, paths: list[str]) -> bool:
        if not paths:
            return False
        result = self._git("diff", "--quiet", "--no-ext-diff", "HEAD", "--", *_literal(paths))
        return result.status != 0

    def _add_and_commit(self, message: str, tracked: list[str], new: list[str]) -> git.GitResult:
        if new:
            result = self._git_with_retries("add", "--intent-to-add", "--", *_literal(new))
            if result.status != 0:
                return result
        chosen = _literal(tracked + new)
        return self._git_with_retries("commit", "--quiet", "--only", "-m", message, "--", *chosen)

    def _take_out_of_index(self, new: list[str]) -> None:
        """Leave the index as it was before these files were added."""
        self._git("rm", "--quiet", "--cached", "--force", "--ignore-unmatch", "--", *_literal(new))

    def _listed_by(self, paths: list[str], *commands: tuple[str, ...]) -> list[str]:
        """Return those of `paths` that any of these git commands lists."""
        if not paths:
            return []
        listed_paths: set[str] = set()
        for command in commands:
            output = self._git(*command, "-z", "--", *_literal(paths)).output
            listed_paths.update(nfc(path) for path in output.split("\0"))
        return [path for path in paths if nfc(path) in listed_paths]

    def _failure_warning(self, result: git.GitResult) -> str:
        reason = self._complaint(result)
        return say("the files are written, but git did not commit them: {reason}", reason=reason)

    def _complaint(self, result: git.GitResult) -> str:
        """Return why git failed, on one line and without the vault's own path."""
        said = result.complaint or result.output
        words = said.replace(self._root.as_posix(), "<vault>").split()
        if words:
            return shorten(" ".join(words), 400)
        if result.status is None:
            return say("it ran out of time")
        return say("it gave no reason; a hook may have refused")

    def _git_with_retries(self, *arguments: str) -> git.GitResult:
        """Run git, and try again while another git, such as a sync plugin's, holds the index."""
        for pause in _RETRY_PAUSE_SECONDS:
            result = self._git(*arguments, seconds=_COMMIT_SECONDS)
            is_index_held = result.status == _FATAL and "index.lock" in result.complaint
            if not is_index_held:
                break
            time.sleep(pause)
        return result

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
