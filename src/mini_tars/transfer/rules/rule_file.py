"""Reading one rule file, with its frontmatter, scope and includes, and finding those under a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mini_tars.common import frontmatter, git
from mini_tars.common.markdown_marks import Fences
from mini_tars.common.paths import clean_path, expand
from mini_tars.errors import DomainError
from mini_tars.facts.draft import Draft
from mini_tars.facts.imported_files import ImportedFile, Rule, digest_of
from mini_tars.fields import MAX_FILES
from mini_tars.messages import transfer as say
from mini_tars.models import RULES
from mini_tars.transfer import input_files
from mini_tars.transfer.collector import Collector
from mini_tars.transfer.rules import locations, splitting

MAX_FILE_BYTES = 8 * 2**20
MAX_INCLUDE_DEPTH = 5

_FRONT = re.compile(r"---[ \t]*\n((?:.*\n){0,200}?)---[ \t]*(?:\n|\Z)")
_INCLUDE = re.compile(r"(`+).*?\1|(?<!\S)@((?:\\ |[^\s@])+)")
_INCLUDABLE = ("", ".md", ".mdc", ".markdown", ".txt")
_SCOPE_KEYS = ("paths", "globs", "applyto")


class FileText(NamedTuple):
    values: dict[str, Any]  # of the frontmatter, by keys in lower case
    body: str


def read_text(file: Path) -> str:
    """Read a text file, with plain line breaks."""
    try:
        if not file.is_file():
            raise FileNotFoundError(2, os.strerror(2))
        with file.open("rb") as source:
            return re.sub(r"\r\n?", "\n", input_files.text_of(input_files.read_limited(source, MAX_FILE_BYTES)))
    except OSError as error:
        raise say.FILE_UNREADABLE(path=file.name, reason=error.strerror) from error


def parse(text: str) -> FileText:
    """Split off the frontmatter, even if it is not valid YAML: `globs: *.ts`, or a colon in a description."""
    text = text.lstrip()
    if not (block := _FRONT.match(text)) or not frontmatter.find(text):
        return FileText({}, text)
    values = frontmatter.load(block[1])
    if values is None:
        entries = re.findall(r"(?m)^[ \t]*(\w+):[ \t]*(.*)((?:\n[ \t]*- .*)*)", block[1])
        values = {key: re.findall(r"- (.*)", items) or _unquoted(value) for key, value, items in entries}
    nested = values.get("metadata")
    pairs = [*(nested.items() if isinstance(nested, dict) else ()), *values.items()]
    return FileText({key.lower(): value for key, value in pairs}, text[block.end() :].strip("\n"))


def _unquoted(value: str) -> str:
    return value.strip().strip("\"'")


def text_value(values: dict[str, Any], key: str) -> str:
    return value.strip() if isinstance(value := values.get(key), str) else ""


def read(file: Path, root: Path | None, project: str | None, collector: Collector) -> ImportedFile:
    """Read a file's rules. Includes are followed inside the repository's `root`, else inside the file's folder."""
    about = locations.folder_of_rules(file)
    bounds = expand(root or locations.client_folder_of(file) or about or file.parent)
    name = file.relative_to(root).as_posix() if root and file.is_relative_to(root) else str(file)
    values, body = parse(read_text(file))
    folder = locations.folder_of_rules(Path(name)) if name != str(file) else ""
    files = _scope(values, folder or "", name, collector)
    description = text_value(values, "description")
    has_title = re.search(r"(?m)^# ", body) or len(description) > 120

    rules, parts = [], {}
    for part, text in _with_includes(file, body, bounds, collector, parts={expand(file): None}):
        parts[os.path.relpath(part, file.parent)] = digest_of(part)
        for piece in splitting.split(text.expandtabs(4), title="" if has_title or part != file else description):
            rules.append(
                Rule(Draft(piece.text, given={"files": files}, meta={"file": name[-300:]}), piece.body, gist=piece.gist)
            )
    return ImportedFile(name, file, project, RULES, collector.screened(name, rules), parts)


def _with_includes(
    file: Path, body: str, bounds: Path, collector: Collector, parts: dict[Path, None], depth: int = 0
) -> Iterator[tuple[Path, str]]:
    """Yield the file without the lines that only include another, then each of those. `parts` have been seen."""
    fences, kept, wanted = Fences(), [], []
    for line in body.split("\n"):
        is_prose = not fences.holds(line) and "@" in line
        names = (
            [found[2].rstrip(".,;:)").replace("\\ ", " ") for found in _INCLUDE.finditer(line) if found[2]]
            if is_prose
            else []
        )
        targets = [(name, expand(file.parent / os.path.expanduser(name))) for name in names if "\0" not in name]
        is_bare = bool(names) and not _INCLUDE.sub(lambda found: "" if found[2] else "x", line).strip(" \t-*+")
        is_bare = is_bare and all(name.endswith(".md") or os.path.isfile(target) for name, target in targets)
        wanted += [
            (name, target) for name, target in targets if is_bare or name.endswith(".md") or os.path.isfile(target)
        ]
        kept.append("" if is_bare else line)
    yield file, "\n".join(kept)
    for name, target in wanted:
        if target in parts or target.suffix.lower() not in _INCLUDABLE or target.name.startswith(".env"):
            continue
        parts[target] = None
        try:
            if not target.is_relative_to(bounds) or ".git" in target.relative_to(bounds).parts:
                raise say.INCLUDE_OUTSIDE()
            if depth >= MAX_INCLUDE_DEPTH:
                raise say.INCLUDE_TOO_DEEP(limit=MAX_INCLUDE_DEPTH)
            included = parse(read_text(target)).body
        except DomainError as error:
            collector.skip(f"@{name}", error)
        else:
            yield from _with_includes(target, included, bounds, collector, parts, depth + 1)


def _scope(values: dict[str, Any], folder: str, name: str, collector: Collector) -> tuple[str, ...]:
    """Return the globs of the frontmatter, from the file's own `folder`; else that folder."""
    is_always = text_value(values, "alwaysapply").lower() == "true"
    written = [] if is_always else [item for key in _SCOPE_KEYS for item in _globs(values.get(key))]
    if any(glob in ("*", "**", "**/*") for glob in written):
        written = []
    paths = []
    for glob in written:
        try:
            paths.append(clean_path(folder + ("**/" if folder and "/" not in glob else "") + glob.lstrip("/"), None))
        except DomainError as error:
            collector.skip(name, error)
    paths = list(dict.fromkeys(paths or filter(None, [folder.rstrip("/")])))
    if len(paths) > MAX_FILES:  # the rest as one glob
        paths[MAX_FILES - 1 :] = ["{" + ",".join(paths[MAX_FILES - 1 :]) + "}"]
    return tuple(paths)


def _globs(value: object) -> list[str]:
    """List the globs in a value. A comma separates two, unless it is inside braces."""
    texts = [text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)]
    lists = (text.strip()[1:-1] if re.fullmatch(r"\s*\[.*\]\s*", text) else text for text in texts)
    items = (_unquoted(item) for text in lists for item in re.findall(r"(?:\{[^{}]*\}|[^,])+", text))
    return [item for item in items if item and item != "null" and not item.startswith("!")]


def rule_files_under(folder: Path, root: Path | None) -> list[Path]:
    """List the rule files that git does not ignore. A link that leads out of the repository is not followed."""
    listing = git.run(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard") if root else None
    if listing and listing.status == 0:
        paths = [folder / name for name in listing.output.split("\0") if name]
    else:
        paths = list(files_under(folder))
    found = (path for path in paths if locations.folder_of_rules(path.relative_to(root or folder)) is not None)
    return sorted({path for path in found if path.is_file() and expand(path).is_relative_to(root or folder)})


def files_under(folder: Path) -> Iterator[Path]:
    for place, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if name not in (".git", "node_modules", ".venv"))
        yield from (Path(place, name) for name in sorted(names))
