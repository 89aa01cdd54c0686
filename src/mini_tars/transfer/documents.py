"""Reading the Markdown that an import names, file or folder: which kind each file is, and which project it goes to."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mini_tars import fields
from mini_tars.common import repositories
from mini_tars.common.paths import expand
from mini_tars.common.text import decode, fold
from mini_tars.errors import DomainError
from mini_tars.facts.imported_files import ImportedFile, ImportedFiles
from mini_tars.messages import transfer as say
from mini_tars.transfer import markdown_export, memory_files
from mini_tars.transfer.collector import Collector
from mini_tars.transfer.rules import locations, rule_file


class Projects(NamedTuple):
    """What decides the project of an imported file."""

    is_named: bool  # by --project, which then holds for every file
    of_folder: Callable[[Path], str | None]  # as `auto` would say there
    exists: Callable[[str], bool]
    here: Callable[[], str | None] = lambda: None  # the working folder's, for another program's memories


def located(name: str) -> Path:
    """Return an absolute path, without following the file itself: CLAUDE.md is often a link, and its name counts."""
    path = Path(os.path.abspath(os.path.expanduser(name)))
    if path.is_dir():
        return expand(path)
    return path if locations.client_folder_of(path) else expand(path.parent) / path.name


def takes(path: Path) -> bool:
    """Tell whether a path is for this module: a folder, a Markdown file or a rule file."""
    return path.is_dir() or (path.is_file() and (path.suffix.lower() == ".md" or locations.is_rule_file(path)))


def is_json_export(path: Path) -> bool:
    """Tell whether a file starts as our exports do, whatever it is called."""
    with suppress(OSError), path.open("rb") as file:
        return re.match(r'\s*(?:(?:```|~~~).*\s*)?\{\s*"schema_version"', decode(file.read(200), "replace")) is not None
    return False


def home_of(path: Path) -> Path:
    """Return the folder whose repository, or else whose name, gives a file its project."""
    about = (
        locations.folder_of_rules(path / "x.mdc") or locations.folder_of_rules(path / "x.md") if path.is_dir() else None
    )
    return Path(about or locations.folder_of_rules(path) or (path if path.is_dir() else path.parent))


def read(path: Path, projects: Projects, collector: Collector) -> ImportedFiles:
    """Read a file, or a folder with its subfolders."""
    if not path.is_dir():
        return ImportedFiles([_document(path, projects, collector)], collector.skipped)
    visible = [file for file in rule_file.files_under(path) if not _is_hidden(file.relative_to(path))]
    if not any(map(takes, visible)):
        raise say.FILE_FOLDER(path=path)
    for file in visible:
        if not takes(file):
            collector.skip(file.name, say.SKIP_NOT_MARKDOWN())
    return _several(list(filter(takes, visible)), path, projects, collector)


def read_into(project: str, file: Path, collector: Collector) -> ImportedFiles:
    """Read one file as if `--project` named this project."""
    return read(file, Projects(is_named=True, of_folder=lambda _: project, exists=lambda _: True), collector)


def read_rules(folder: Path, projects: Projects, collector: Collector) -> ImportedFiles:
    """Read every rule file of the repository, or of this part of it."""
    if not folder.is_dir():
        raise say.NOT_A_FOLDER(path=folder)
    files = rule_file.rule_files_under(folder, repositories.around(folder).root)
    return _several(files, folder, projects, collector)


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _several(files: list[Path], folder: Path, projects: Projects, collector: Collector) -> ImportedFiles:
    found = []
    for file in files:
        try:
            found.append(_document(file, projects, collector))
        except DomainError as error:
            collector.skip(os.path.relpath(file, folder), error)
    return ImportedFiles(found, collector.skipped, folder)


def _known_here_as(stated: str, home: Path, projects: Projects) -> str | None:
    """Return the project that a shared file states, unless that is only a colleague's name for this repository."""
    own = projects.of_folder(home)
    is_a_namesakes = fold(own or "").endswith(f"/{fold(stated)}")  # here it is `owner/name`, since the name was taken
    return own if is_a_namesakes or not projects.exists(stated) else stated


def _document(file: Path, projects: Projects, collector: Collector) -> ImportedFile:
    given, home = fields.stored_as(collector.project), home_of(file)
    is_personal = locations.client_folder_of(file) is not None
    root = None if is_personal else repositories.around(expand(home)).root
    text = rule_file.read_text(file)
    if (header := markdown_export.header(text)) is not None:
        stated = fields.project(header.get("project"))
        project = given if projects.is_named else _known_here_as(stated, home, projects) if root and stated else stated
        return markdown_export.read(
            file, text, file.relative_to(root).as_posix() if root else str(file), project, collector
        )
    if not (locations.is_rule_file(file) or (is_personal and "rules" in file.parts)):
        return memory_files.read(file, text, given if collector.project else projects.here(), collector)
    project = given if projects.is_named else None if is_personal else given or projects.of_folder(home)
    return rule_file.read(file, root, project, collector)
