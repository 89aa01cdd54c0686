"""Reading one rule file, with its frontmatter and includes, and finding those under a folder."""

import errno
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mini_tars.common import frontmatter, git
from mini_tars.common.markdown_marks import Fences, conflict_line, with_code_hidden
from mini_tars.common.paths import MAX_PATH_LENGTH, expand
from mini_tars.errors import DomainError
from mini_tars.facts.draft import Draft
from mini_tars.facts.imported_files import ImportedFile, Rule, digest_of
from mini_tars.messages import phrases, refused, say
from mini_tars.models import RULES
from mini_tars.transfer import input_files
from mini_tars.transfer.collector import Collector
from mini_tars.transfer.rules import locations, pasted_blocks, scope, splitting

MAX_FILE_BYTES = 8 * 2**20
MAX_INCLUDE_DEPTH = 5

_LONGEST_BROKEN_FRONT = 200  # lines; more that are not YAML are text between two horizontal rules
_LONGEST_TITLE = 120  # characters of a description that stands in for a title
_INCLUDABLE = ("", ".md", ".mdc", ".markdown", ".txt")
_UNSEARCHED_FOLDERS = (".git", "node_modules", ".venv")

_INCLUDE = re.compile(r"(?<!\S)@((?:\\ |[^\s@`])+)")
_LINK = re.compile(r"(?i)[\w./\\:~-]*\.(?:mdc?|markdown|txt|\w+rules)")
# A whole file in a code fence, as a chat gives it.
_WRAPPED_WHOLE = re.compile(r"(?si)(`{3,}|~{3,})[ \t]*(?:markdown|md|mdc)[ \t]*\n(.*)\n\1")
# A key of the frontmatter, the rest of its line, and the list items below it.
_LOOSE_ENTRY = r"(?m)^[ \t]*(\w+):[ \t]*(.*)((?:\n[ \t]*- .*)*)"


class FileText(NamedTuple):
    values: dict[str, Any]  # of the frontmatter, by keys in lower case
    body: str


class _Include(NamedTuple):
    name: str  # as it is written after the `@`
    file: Path


def read_text(file: Path) -> str:
    """Read a text file, with plain line breaks."""
    try:
        if not file.is_file():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        with file.open("rb") as source:
            data = input_files.read_limited(source, MAX_FILE_BYTES)
    except OSError as error:
        raise phrases.FILE_UNREADABLE(path=file.name, reason=error.strerror) from error
    return re.sub(r"\r\n?", "\n", input_files.text_of(data))


def parse(file: Path, text: str) -> FileText:
    """Return a file's frontmatter, and the part of its text that may hold rules.

    Refuses git's conflict markers.
    """
    if conflict_line(text, in_code=True):  # git is asked only if there are markers at all
        line = conflict_line(text, in_code=_is_unmerged(file))
        if line:
            raise phrases.CONFLICT_MARKERS(path=file.name, line=line)
    wrapped = _WRAPPED_WHOLE.fullmatch(text.strip())
    if wrapped:
        text = wrapped[2]
    values, body = _split_off_frontmatter(text)
    return FileText(values, pasted_blocks.without(body))


def _is_unmerged(file: Path) -> bool:
    real = expand(file)
    listed = git.run(real.parent, "--literal-pathspecs", "ls-files", "--unmerged", "--", real.name)
    return bool(listed.output)


def _split_off_frontmatter(text: str) -> FileText:
    """Split a text into its frontmatter and its body, even if the first is not valid YAML."""
    text = text.lstrip()
    block = frontmatter.find(text)
    if not block:
        return FileText({}, text)
    values = frontmatter.load(block[1])
    if values is None:
        if block[1].count("\n") > _LONGEST_BROKEN_FRONT:
            return FileText({}, text)
        values = _read_loosely(block[1])

    pairs = list(values.items())
    nested = values.get("metadata")
    if isinstance(nested, dict):
        pairs = [*nested.items(), *pairs]
    body = text[block.end() :].strip("\n")
    return FileText({key.lower(): value for key, value in pairs}, body)


def _read_loosely(source: str) -> dict[str, Any]:
    """Read frontmatter that YAML refuses, as for `globs: *.ts` or a colon in a description."""
    values = {}
    for key, rest_of_line, lines_below in re.findall(_LOOSE_ENTRY, source):
        items = re.findall(r"- (.*)", lines_below)
        values[key] = items or rest_of_line.strip().strip("\"'")
    return values


def text_value(values: dict[str, Any], key: str) -> str:
    """Return a value of the frontmatter if it is text, or else ""."""
    value = values.get(key)
    return value.strip() if isinstance(value, str) else ""


def name_of(file: Path, root: Path | None) -> str:
    """Return a file's path from the repository's root, or else all of it."""
    if root and file.is_relative_to(root):
        return file.relative_to(root).as_posix()
    return str(file)


def read(file: Path, root: Path | None, project: str | None, collector: Collector) -> ImportedFile:
    """Read a file's rules.

    Includes are followed inside the repository's `root`, else inside the file's folder.
    """
    name = name_of(file, root)
    values, body = parse(file, read_text(file))
    is_in_the_repository = name != str(file)
    folder = locations.folder_of_rules(Path(name)) if is_in_the_repository else ""
    cited = scope.cited_paths(values, folder or "", name, collector)
    file_title = _title_from_description(values, body)

    rules = []
    digests = {}
    includes = _Includes(file, root, collector)
    for part, text in includes.follow(file, body):
        digests[os.path.relpath(part, file.parent)] = digest_of(part)
        title = file_title if part == file else ""
        for piece in splitting.split(text.expandtabs(4), title=title):
            given = {"files": cited} | piece.dated
            draft = Draft(piece.text, given=given, meta={"file": name[-300:]})
            rules.append(Rule(draft, piece.body, gist=piece.gist, titled=piece.titled))
    return ImportedFile(name, str(file), project, RULES, collector.screened(name, rules), digests)


def _title_from_description(values: dict[str, Any], body: str) -> str:
    """Return a short description, if the body has no title of its own, or else ""."""
    description = text_value(values, "description")
    if re.search(r"(?m)^# ", body) or len(description) > _LONGEST_TITLE:
        return ""
    return description


class _Includes:
    """Follows the `@path` includes of one rule file, reading each file once."""

    def __init__(self, file: Path, root: Path | None, collector: Collector) -> None:
        own_folder = locations.folder_of_rules(file) or file.parent
        self._bounds = expand(root or locations.client_folder_of(file) or own_folder)
        self._collector = collector
        self._seen = {expand(file)}

    def follow(self, file: Path, body: str, depth: int = 0) -> Iterator[tuple[Path, str]]:
        """Yield a file with its text, and then the same for each file that it includes."""
        if _is_link(file, body.strip()):
            reason = say(
                "it holds only a path, as a link does when checked out as text. Import the file "
                "that it names."
            )
            self._collector.skip(file.name, reason)
            body = ""
        text, includes = _split_off_includes(body, file.parent)
        yield file, text

        for include in includes:
            if include.file in self._seen or not _is_includable(include.file):
                continue
            self._seen.add(include.file)
            objection = self._reason_to_skip(include.file, file, depth)
            if objection:
                self._collector.skip(f"@{include.name}", objection)
                continue
            included = self._read(include)
            if included is not None:
                yield from self.follow(include.file, parse(include.file, included).body, depth + 1)

    def _reason_to_skip(self, file: Path, includer: Path, depth: int) -> DomainError | str | None:
        if not file.is_relative_to(self._bounds) or ".git" in file.relative_to(self._bounds).parts:
            return refused(
                "invalid_path",
                "It lies outside the repository, so it was not followed. Import it by its "
                "name if you want it.",
            )
        if _is_ignored(file) and not _is_ignored(includer):
            return say("git ignores it. To import it, name it.")
        if depth >= MAX_INCLUDE_DEPTH:
            return refused(
                "invalid_path",
                "Includes are followed {limit} deep. Import it by its name if you want it.",
                limit=MAX_INCLUDE_DEPTH,
            )
        return None

    def _read(self, include: _Include) -> str | None:
        """Return an include's text, or skip it and return None.

        A document that is there but unreadable is refused, or its rules would be taken for removed.
        """
        try:
            return read_text(include.file)
        except DomainError as error:
            # With no suffix, it may be a program.
            if include.file.suffix and os.path.isfile(include.file):
                raise refused(
                    "invalid_export_file",
                    "The included @{name} cannot be read. {problem}",
                    name=include.name,
                    problem=error.message,
                ) from error
            self._collector.skip(f"@{include.name}", error)
            return None


def _split_off_includes(body: str, folder: Path) -> tuple[str, list[_Include]]:
    """Return a text without the lines that only include other files, and all that it includes."""
    fences = Fences()
    kept = []
    includes = []
    for line in body.split("\n"):
        if fences.holds(line) or "@" not in line:
            kept.append(line)
            continue
        prose = with_code_hidden(line)
        mentions = [_include_named(written, folder) for written in _INCLUDE.findall(prose)]
        includes += [include for include in mentions if include]
        names_only_files = mentions and all(mentions)
        is_bare = names_only_files and not _INCLUDE.sub("", prose).strip(" \t-*+")
        kept.append("" if is_bare else line)
    return "\n".join(kept), includes


def _include_named(written: str, folder: Path) -> _Include | None:
    """Return the file that the word after an `@` names, or None if it names none."""
    name = written.rstrip(".,;:)").replace("\\ ", " ")
    if "\0" in name or len(name) > MAX_PATH_LENGTH:
        return None
    file = expand(folder / os.path.expanduser(name))
    if name.endswith(".md") or os.path.isfile(file):
        return _Include(name, file)
    return None


def _is_includable(file: Path) -> bool:
    return file.suffix.lower() in _INCLUDABLE and not file.name.startswith(".env")


def _is_ignored(file: Path) -> bool:
    return git.run(file.parent, "check-ignore", "--quiet", "--", f"./{file.name}").status == 0


def _is_link(file: Path, text: str) -> bool:
    """Tell whether a file's text is only a path.

    That is how git checks out a link on a system that has none.
    """
    is_one_line = 0 < len(text) <= MAX_PATH_LENGTH and "\n" not in text
    return is_one_line and bool(_LINK.fullmatch(text) or os.path.isfile(file.parent / text))


def is_called_by_hand(file: Path) -> bool:
    """Tell whether a file is a Cursor rule that applies only when the user names it."""
    if file.suffix.lower() != ".mdc":
        return False
    try:
        values = _split_off_frontmatter(read_text(file)).values
    except DomainError:  # which reading it will report
        return False
    if scope.always_apply(values) != "false":
        return False
    has_globs = scope.globs_in(values.get("globs")) or scope.globs_in(values.get("paths"))
    return not has_globs and not text_value(values, "description")


def rule_files_under(folder: Path, root: Path | None) -> list[Path]:
    """List the rule files that git does not ignore.

    A link that leads out of the repository is not followed.
    """
    bounds = root or folder
    rule_files = set()
    for path in _unignored_files(folder, root):
        has_its_name = locations.folder_of_rules(path.relative_to(bounds)) is not None
        if has_its_name and path.is_file() and expand(path).is_relative_to(bounds):
            rule_files.add(path)
    return sorted(rule_files)


def _unignored_files(folder: Path, root: Path | None) -> list[Path]:
    """List the files that git does not ignore, or all of them where it cannot say."""
    if root:
        listed = git.run(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        if listed.status == 0:
            return [folder / name for name in listed.output.split("\0") if name]
    return list(files_under(folder))


def files_under(folder: Path) -> Iterator[Path]:
    """Yield the files of a folder and its subfolders, in order."""
    for place, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if name not in _UNSEARCHED_FOLDERS)
        for name in sorted(names):
            yield Path(place, name)
