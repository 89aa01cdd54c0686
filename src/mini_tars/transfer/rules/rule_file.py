"""Reading one rule file, with its frontmatter and includes, and finding those under a folder."""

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
_INCLUDE = re.compile(r"(?<!\S)@((?:\\ |[^\s@`])+)")
_LINK = re.compile(r"(?i)[\w./\\:~-]*\.(?:mdc?|markdown|txt|\w+rules)")
# as a chat gives it
_WRAPPED_WHOLE = re.compile(r"(?si)(`{3,}|~{3,})[ \t]*(?:markdown|md|mdc)[ \t]*\n(.*)\n\1")
_INCLUDABLE = ("", ".md", ".mdc", ".markdown", ".txt")


class FileText(NamedTuple):
    values: dict[str, Any]  # of the frontmatter, by keys in lower case
    body: str


def read_text(file: Path) -> str:
    """Read a text file, with plain line breaks."""
    try:
        if not file.is_file():
            raise FileNotFoundError(2, os.strerror(2))
        with file.open("rb") as source:
            return re.sub(
                r"\r\n?",
                "\n",
                input_files.text_of(input_files.read_limited(source, MAX_FILE_BYTES)),
            )
    except OSError as error:
        raise phrases.FILE_UNREADABLE(path=file.name, reason=error.strerror) from error


def parse(file: Path, text: str) -> FileText:
    """Return a file's frontmatter, and the part of its text that may hold rules.

    Refuses git's conflict markers.
    """
    if conflict_line(text, in_code=True) and (
        line := conflict_line(text, in_code=_is_unmerged(file))
    ):
        raise phrases.CONFLICT_MARKERS(path=file.name, line=line)
    wrapped = _WRAPPED_WHOLE.fullmatch(text.strip())
    values, body = _split(wrapped[2] if wrapped else text)
    return FileText(values, pasted_blocks.without(body))


def _is_unmerged(file: Path) -> bool:
    real = expand(file)
    return bool(
        git.run(
            real.parent, "--literal-pathspecs", "ls-files", "--unmerged", "--", real.name
        ).output
    )


def _split(text: str) -> FileText:
    """Split off the frontmatter, even if it is not valid YAML: `globs: *.ts`, or a colon in a
    description.
    """
    text = text.lstrip()
    if not (block := frontmatter.find(text)):
        return FileText({}, text)
    if (values := frontmatter.load(block[1])) is None:
        if block[1].count("\n") > _LONGEST_BROKEN_FRONT:
            return FileText({}, text)
        entries = re.findall(r"(?m)^[ \t]*(\w+):[ \t]*(.*)((?:\n[ \t]*- .*)*)", block[1])
        values = {
            key: re.findall(r"- (.*)", items) or _unquoted(value) for key, value, items in entries
        }
    nested = values.get("metadata")
    pairs = [*(nested.items() if isinstance(nested, dict) else ()), *values.items()]
    return FileText({key.lower(): value for key, value in pairs}, text[block.end() :].strip("\n"))


def _unquoted(value: str) -> str:
    return value.strip().strip("\"'")


def text_value(values: dict[str, Any], key: str) -> str:
    return value.strip() if isinstance(value := values.get(key), str) else ""


def read(file: Path, root: Path | None, project: str | None, collector: Collector) -> ImportedFile:
    """Read a file's rules.

    Includes are followed inside the repository's `root`, else inside the file's folder.
    """
    about = locations.folder_of_rules(file)
    bounds = expand(root or locations.client_folder_of(file) or about or file.parent)
    name = file.relative_to(root).as_posix() if root and file.is_relative_to(root) else str(file)
    values, body = parse(file, read_text(file))
    folder = locations.folder_of_rules(Path(name)) if name != str(file) else ""
    files = scope.of(values, folder or "", name, collector)
    description = text_value(values, "description")
    has_title = re.search(r"(?m)^# ", body) or len(description) > 120

    rules, parts = [], {}
    for part, text in _with_includes(file, body, bounds, collector, parts={expand(file): None}):
        parts[os.path.relpath(part, file.parent)] = digest_of(part)
        for piece in splitting.split(
            text.expandtabs(4), title="" if has_title or part != file else description
        ):
            draft = Draft(
                piece.text, given={"files": files} | piece.dated, meta={"file": name[-300:]}
            )
            rules.append(Rule(draft, piece.body, gist=piece.gist, titled=piece.titled))
    return ImportedFile(name, str(file), project, RULES, collector.screened(name, rules), parts)


def is_called_by_hand(file: Path) -> bool:
    """Tell whether a file is a Cursor rule that applies only when the user names it."""
    try:
        values = _split(read_text(file)).values if file.suffix.lower() == ".mdc" else {}
    except DomainError:  # which reading it will report
        return False
    is_not_always = str(values.get("alwaysapply")).strip().lower() == "false"
    has_globs = any(map(scope.listed, (values.get("globs"), values.get("paths"))))
    return is_not_always and not has_globs and not text_value(values, "description")


def _is_ignored(file: Path) -> bool:
    return git.run(file.parent, "check-ignore", "--quiet", "--", f"./{file.name}").status == 0


def _with_includes(
    file: Path,
    body: str,
    bounds: Path,
    collector: Collector,
    parts: dict[Path, None],
    depth: int = 0,
) -> Iterator[tuple[Path, str]]:
    """Yield the file without the lines that only include another, then each of those.

    `parts` have been seen.
    """
    if _is_link(file, body.strip()):
        collector.skip(
            file.name,
            say(
                "it holds only a path, as a link does when checked out as text. Import the file "
                "that it names."
            ),
        )
        body = ""
    fences, kept, wanted = Fences(), [], []
    for line in body.split("\n"):
        prose = with_code_hidden(line) if not fences.holds(line) and "@" in line else ""
        names = [name.rstrip(".,;:)").replace("\\ ", " ") for name in _INCLUDE.findall(prose)]
        paths = (name for name in names if "\0" not in name and len(name) <= MAX_PATH_LENGTH)
        targets = [(name, expand(file.parent / os.path.expanduser(name))) for name in paths]
        files = [
            (name, target)
            for name, target in targets
            if name.endswith(".md") or os.path.isfile(target)
        ]
        is_bare = (
            bool(names) and len(files) == len(names) and not _INCLUDE.sub("", prose).strip(" \t-*+")
        )
        wanted += files
        kept.append("" if is_bare else line)
    yield file, "\n".join(kept)
    for name, target in wanted:
        if (
            target in parts
            or target.suffix.lower() not in _INCLUDABLE
            or target.name.startswith(".env")
        ):
            continue
        parts[target] = None
        if not target.is_relative_to(bounds) or ".git" in target.relative_to(bounds).parts:
            collector.skip(
                f"@{name}",
                refused(
                    "invalid_path",
                    "It lies outside the repository, so it was not followed. Import it by its "
                    "name if you want it.",
                ),
            )
        elif _is_ignored(target) and not _is_ignored(file):
            collector.skip(f"@{name}", say("git ignores it. To import it, name it."))
        elif depth >= MAX_INCLUDE_DEPTH:
            collector.skip(
                f"@{name}",
                refused(
                    "invalid_path",
                    "Includes are followed {limit} deep. Import it by its name if you want it.",
                    limit=MAX_INCLUDE_DEPTH,
                ),
            )
        elif (text := _included_text(name, target, collector)) is not None:
            yield from _with_includes(
                target, parse(target, text).body, bounds, collector, parts, depth + 1
            )


def _included_text(name: str, target: Path, collector: Collector) -> str | None:
    """Read an include.

    A document that is there but unreadable is refused, or its rules would be taken for removed.
    """
    try:
        return read_text(target)
    except DomainError as error:
        if target.suffix and os.path.isfile(target):  # with no suffix, it may be a program
            raise refused(
                "invalid_export_file",
                "The included @{name} cannot be read. {problem}",
                name=name,
                problem=error.message,
            ) from error
        collector.skip(f"@{name}", error)
        return None


def _is_link(file: Path, text: str) -> bool:
    """Tell whether a file's text is only a path, which is how git checks out a link where there are
    none.
    """
    is_one_line = 0 < len(text) <= MAX_PATH_LENGTH and "\n" not in text
    return is_one_line and bool(_LINK.fullmatch(text) or os.path.isfile(file.parent / text))


def rule_files_under(folder: Path, root: Path | None) -> list[Path]:
    """List the rule files that git does not ignore.

    A link that leads out of the repository is not followed.
    """
    listing = (
        git.run(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        if root
        else None
    )
    if listing and listing.status == 0:
        paths = [folder / name for name in listing.output.split("\0") if name]
    else:
        paths = list(files_under(folder))
    found = (
        path
        for path in paths
        if locations.folder_of_rules(path.relative_to(root or folder)) is not None
    )
    return sorted(
        {path for path in found if path.is_file() and expand(path).is_relative_to(root or folder)}
    )


def files_under(folder: Path) -> Iterator[Path]:
    for place, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(
            name for name in subfolders if name not in (".git", "node_modules", ".venv")
        )
        yield from (Path(place, name) for name in sorted(names))
