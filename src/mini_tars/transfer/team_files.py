"""The team's files: one fact in each, in TOML, under `.mini-tars/`. docs/team.md has the format.

They are other people's text. Only regular files are read, never through a link, and each is checked
as `remember` is.
"""

import os
import stat
import time
import tomllib
from datetime import date, tzinfo
from pathlib import Path
from typing import Any, NamedTuple

from mini_tars import fields
from mini_tars.common import globs
from mini_tars.common.files import Signature, signature_of
from mini_tars.common.markdown_marks import conflict_line
from mini_tars.common.text import readable, shorten
from mini_tars.errors import DomainError
from mini_tars.facts import secrets
from mini_tars.facts.draft import Draft, checked
from mini_tars.facts.imported_files import ImportedFile, Rule, TeamFolder, digest_of_bytes
from mini_tars.messages import phrases, refused, say
from mini_tars.models import TEAM, TEAM_FOLDER, Seen
from mini_tars.transfer import input_files

FORMAT = 1
MAX_BYTES = 16_000
MAX_FILES = 5_000

_KEYS = ("format", "revision", "text", *fields.ARGUMENTS, "seen", "exact")
# Git makes a new file for each change, which its folder shows at once. An edit in place takes a
# look at every file.
_ALWAYS_LOOKED_AT, _LOOK_SECONDS = 200, 10


def read(root: Path, name: str, project: str, zone: tzinfo) -> ImportedFile:
    return parse(_content(root / name), name, project, zone)


def parse(data: bytes, name: str, project: str, zone: tzinfo) -> ImportedFile:
    """Read one file's content as the fact of `project`. Raises the reason to skip it."""
    if len(data) > MAX_BYTES:
        raise refused(
            "invalid_argument",
            "It has more than {limit} bytes. Shorten it, or split it into two facts.",
            limit=f"{MAX_BYTES:,}",
        )
    values = _values_in(input_files.text_of(data))
    stated = {
        key: str(value) if isinstance(value, date) else value for key, value in values.items()
    }
    given = fields.clean(
        {key: stated.get(key) for key in fields.ARGUMENTS}, fields.Surroundings(zone)
    )
    globs.refuse_complex(*given.get("files", ()), *given.get("avoid_editing", ()))
    draft = checked(Draft(stated.get("text", ""), given=given), allow_secrets=False)
    record = {"repository": project, "held": values.get("seen"), "exact": values.get("exact")}
    seen: Seen | None = fields.clean({"seen": record}, fields.Surroundings(zone)).get("seen")
    if seen and seen.held:
        secrets.refuse_secrets(
            *seen.held, *(word for words in seen.held.values() for word in words)
        )
        draft = draft._replace(given={**given, "seen": seen})
    rule = Rule(draft, draft.text, revision=shorten(str(values.get("revision", "")), 40))
    return ImportedFile(name, "", project, TEAM, [rule], {Path(name).name: digest_of_bytes(data)})


def _values_in(text: str) -> dict[str, Any]:
    if line := conflict_line(text, in_code=True):
        raise refused(
            "invalid_argument",
            "It has git's conflict markers, from line {line}. Keep one side, and delete the "
            "markers.",
            line=line,
        )
    try:
        values = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise refused(
            "invalid_argument",
            "It is not valid TOML ({reason}). Correct it.",
            reason=shorten(str(error), 100),
        ) from None
    if values.get("format", FORMAT) != FORMAT:
        raise refused(
            "invalid_argument",
            "Its `format` is not {known}, the one that this mini-tars reads. Upgrade mini-tars.",
            known=FORMAT,
        )
    for key in values.keys() - {*_KEYS, "project"}:  # a file is its repository's, whatever it says
        raise phrases.UNKNOWN_ARGUMENT(name=shorten(key, 40), known=", ".join(_KEYS))
    return values


def _content(file: Path) -> bytes:
    """Read a file, up to just past the limit."""
    try:
        if not stat.S_ISREG(os.lstat(file).st_mode):
            raise phrases.TEAM_FILE_NOT_REGULAR()
        with open(file, "rb") as opened:
            return opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise phrases.FILE_UNREADABLE(path=file.name, reason=error.strerror) from error


def is_a_real_folder(root: Path) -> bool:
    """Tell whether the team's folder is there, and is no link or junction."""
    folder = root / TEAM_FOLDER
    return os.path.isdir(folder) and os.path.realpath(folder) == os.path.join(
        os.path.realpath(root), TEAM_FOLDER
    )


class _Look(NamedTuple):
    folder: TeamFolder
    signature: Signature | None  # of the folder itself, if that had settled
    at: float
    files: dict[str, tuple[Signature, str]]  # each settled one's signature and digest


class Folders:
    """Lists team folders, and reads again only the files that have changed.

    Threads may share it.
    """

    def __init__(self) -> None:
        self._looks: dict[Path, _Look] = {}

    def at(self, root: Path) -> TeamFolder:
        signature = signature_of(root / TEAM_FOLDER)
        if not signature:
            return TeamFolder()
        if not is_a_real_folder(root):
            return TeamFolder(problems=[(TEAM_FOLDER, phrases.TEAM_FILE_NOT_REGULAR().message)])
        last = self._looks.get(root)
        is_recent = (
            last and last.signature == signature and time.monotonic() < last.at + _LOOK_SECONDS
        )
        if last and is_recent and len(last.files) > _ALWAYS_LOOKED_AT:
            return last.folder
        folder, files = _listed(root, last.files if last else {})
        self._looks[root] = _Look(
            folder, signature if signature.has_settled() else None, time.monotonic(), files
        )
        return folder


def _listed(
    root: Path, known: dict[str, tuple[Signature, str]]
) -> tuple[TeamFolder, dict[str, tuple[Signature, str]]]:
    try:
        names = sorted(name for name in os.listdir(root / TEAM_FOLDER) if name.endswith(".toml"))
    except OSError as error:
        return TeamFolder(problems=[(TEAM_FOLDER, error.strerror or "")]), {}
    problems = (
        [
            (
                TEAM_FOLDER,
                say(
                    "It has more than {limit} files, and the others were not read. Remove some.",
                    limit=f"{MAX_FILES:,}",
                ),
            )
        ]
        if len(names) > MAX_FILES
        else []
    )
    digests, settled = {}, {}
    for name in (f"{TEAM_FOLDER}/{name}" for name in names[:MAX_FILES]):
        try:
            signature = Signature.of(os.lstat(f"{root}/{name}"))
            is_unchanged = name in known and known[name][0] == signature
            digest = known[name][1] if is_unchanged else digest_of_bytes(_content(root / name))
        except OSError:  # git has just taken it away
            continue
        except DomainError as error:
            problems.append((readable(name), error.message))
            continue
        if readable(name) != name:
            problems.append((readable(name), phrases.FILE_ENCODING().message))
            continue
        digests[name] = digest
        if signature.has_settled():
            settled[name] = signature, digest
    return TeamFolder(digests, problems), settled
