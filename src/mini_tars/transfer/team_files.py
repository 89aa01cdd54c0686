"""The team's files: one fact in each, in TOML, under `.mini-tars/`. docs/formats.md has the format.

They are other people's text. Only regular files are read, never through a link, and each is checked
as `remember` is.
"""

import os
import stat
import time
import tomllib
from datetime import date, tzinfo
from itertools import chain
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
_ALWAYS_LOOKED_AT = 200  # files
_LOOK_SECONDS = 10  # between two looks at more files than that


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
    surroundings = fields.Surroundings(zone)
    stated = {key: _with_date_as_text(values.get(key)) for key in fields.ARGUMENTS}
    given = fields.clean(stated, surroundings)
    globs.refuse_complex(*given.get("files", ()), *given.get("avoid_editing", ()))
    text = _with_date_as_text(values.get("text", ""))
    draft = checked(Draft(text, given=given), allow_secrets=False)

    record = {"repository": project, "held": values.get("seen"), "exact": values.get("exact")}
    seen: Seen | None = fields.clean({"seen": record}, surroundings).get("seen")
    if seen and seen.held:
        secrets.refuse_secrets(*seen.held, *chain.from_iterable(seen.held.values()))
        draft = draft._replace(given={**given, "seen": seen})

    revision = shorten(str(values.get("revision", "")), 40)
    rule = Rule(draft, draft.text, revision=revision)
    digests = {Path(name).name: digest_of_bytes(data)}
    return ImportedFile(name, "", project, TEAM, [rule], digests)


def _with_date_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, date) else value


def _values_in(text: str) -> dict[str, Any]:
    line = conflict_line(text, in_code=True)
    if line:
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
    if str(values.get("format", FORMAT)) != str(FORMAT):
        raise refused(
            "invalid_argument",
            "Its `format` is not {known}, the one that this mini-tars reads. Upgrade mini-tars.",
            known=FORMAT,
        )
    unknown = values.keys() - {*_KEYS, "project"}  # a file is its repository's, whatever it says
    if unknown:
        raise phrases.UNKNOWN_ARGUMENT(name=shorten(unknown.pop(), 40), known=", ".join(_KEYS))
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
    if not os.path.isdir(folder):
        return False
    return os.path.realpath(folder) == os.path.join(os.path.realpath(root), TEAM_FOLDER)


_SettledFiles = dict[str, tuple[Signature, str]]  # each one's signature and digest, by its name


class _Look(NamedTuple):
    """What was last seen of a team folder."""

    folder: TeamFolder
    signature: Signature | None  # of the folder itself, if that had settled
    at: float
    files: _SettledFiles

    def can_stand_for(self, signature: Signature) -> bool:
        """Tell whether a folder with this signature can be spared a look at every file."""
        is_recent = time.monotonic() < self.at + _LOOK_SECONDS
        return self.signature == signature and is_recent and len(self.files) > _ALWAYS_LOOKED_AT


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
        if last and last.can_stand_for(signature):
            return last.folder
        known = last.files if last else {}
        folder, files = _list_folder(root, known)
        settled_signature = signature if signature.has_settled() else None
        self._looks[root] = _Look(folder, settled_signature, time.monotonic(), files)
        return folder


def _list_folder(root: Path, known: _SettledFiles) -> tuple[TeamFolder, _SettledFiles]:
    """Return what the team's folder holds, and the files to take as `known` the next time."""
    try:
        names = sorted(name for name in os.listdir(root / TEAM_FOLDER) if name.endswith(".toml"))
    except OSError as error:
        return TeamFolder(problems=[(TEAM_FOLDER, error.strerror or "")]), {}
    problems = []
    if len(names) > MAX_FILES:
        too_many = say(
            "It has more than {limit} files, and the others were not read. Remove some.",
            limit=f"{MAX_FILES:,}",
        )
        problems.append((TEAM_FOLDER, too_many))

    digests = {}
    settled = {}
    for file_name in names[:MAX_FILES]:
        name = f"{TEAM_FOLDER}/{file_name}"
        known_signature, digest = known.get(name, (None, ""))
        try:
            signature = Signature.of(os.lstat(f"{root}/{name}"))
            if signature != known_signature:
                digest = digest_of_bytes(_content(root / name))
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
