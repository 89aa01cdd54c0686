"""Reading the Markdown that an import names, file or folder: which kind each file is, and which
project it goes to.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple

from mini_tars import fields
from mini_tars.common import repositories
from mini_tars.common.paths import expand
from mini_tars.common.text import decode
from mini_tars.common.working_tree import WorkingTree
from mini_tars.errors import DomainError
from mini_tars.facts.draft import Batch
from mini_tars.facts.imported_files import ImportedFile, ImportedFiles, TeamFolder
from mini_tars.messages import refused, say
from mini_tars.models import ImportRecord
from mini_tars.transfer import markdown_export, memory_files, team_files
from mini_tars.transfer.collector import Collector
from mini_tars.transfer.rules import locations, rule_file


class Projects(NamedTuple):
    """What decides the project of an imported file."""

    is_named: bool  # by --project, which then holds for every file
    of_folder: Callable[[Path], str | None]  # as `auto` would say there
    # the working folder's, for another program's memories
    here: Callable[[], str | None] = lambda: None


def located(name: str) -> Path:
    """Return an absolute path, without following the file itself: CLAUDE.md is often a link, and
    its name counts.
    """
    path = Path(os.path.abspath(os.path.expanduser(name)))
    if path.is_dir():
        return expand(path)
    return path if locations.client_folder_of(path) else expand(path.parent) / path.name


def takes(path: Path) -> bool:
    """Tell whether a path is for this module: a folder, a Markdown file or a rule file."""
    return path.is_dir() or (
        path.is_file() and (path.suffix.lower() == ".md" or locations.is_rule_file(path))
    )


def is_json_export(path: Path) -> bool:
    """Tell whether a file starts as our exports do, whatever it is called."""
    with suppress(OSError), path.open("rb") as file:
        return (
            re.match(
                r'\s*(?:(?:```|~~~).*\s*)?\{\s*"schema_version"', decode(file.read(200), "replace")
            )
            is not None
        )
    return False


def home_of(path: Path) -> Path:
    """Return the folder whose repository, or else whose name, gives a file its project."""
    about = (
        locations.folder_of_rules(path / "x.mdc") or locations.folder_of_rules(path / "x.md")
        if path.is_dir()
        else None
    )
    return Path(
        about or locations.folder_of_rules(path) or (path if path.is_dir() else path.parent)
    )


def read(path: Path, projects: Projects, collector: Collector) -> ImportedFiles:
    """Read a file, or a folder with its subfolders."""
    if not path.is_dir():
        return ImportedFiles([_document(path, projects, collector)], collector.skipped)
    visible = [
        file for file in rule_file.files_under(path) if not _is_hidden(file.relative_to(path))
    ]
    if not any(map(takes, visible)):
        raise refused(
            "invalid_export_file",
            "{path} has no Markdown files. Give a memory folder, such as "
            "~/.claude/projects/NAME/memory.",
            path=path,
        )
    for file in visible:
        if not takes(file):
            collector.skip(file.name, say("it is not a Markdown file."))
    return _several(list(filter(takes, visible)), path, projects, collector)


def read_markdown_export(file: Path, projects: Projects, collector: Collector) -> Batch | None:
    """Read a file that an earlier release shared, or return None for any other.

    One in a repository is that one's.
    """
    text = rule_file.read_text(file) if file.is_file() else ""
    header = markdown_export.header(text)
    if header is None:
        return None
    stated, home = fields.project(header.get("project")), home_of(file)
    if projects.is_named:
        project = fields.stored_as(collector.project)
    else:
        project = (
            projects.of_folder(home)
            if stated and repositories.around(expand(home)).root
            else stated
        )
    return markdown_export.read(file, text, project, collector)


def read_rules(folder: Path, projects: Projects, collector: Collector) -> ImportedFiles:
    """Read every rule file of the repository, or of this part of it."""
    if not folder.is_dir():
        raise refused(
            "invalid_argument",
            "{path} is not a folder. Give --rules a folder, or import a file without it.",
            path=folder,
        )
    files = []
    for file in rule_file.rule_files_under(folder, repositories.around(folder).root):
        if rule_file.is_called_by_hand(file):
            collector.skip(
                os.path.relpath(file, folder),
                say("it is meant to be called up by hand. To import it, name it."),
            )
        else:
            files.append(file)
    return _several(files, folder, projects, collector)


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _several(
    files: list[Path], folder: Path, projects: Projects, collector: Collector
) -> ImportedFiles:
    found = []
    for file in files:
        try:
            found.append(_document(file, projects, collector))
        except DomainError as error:
            collector.skip(os.path.relpath(file, folder), error)
    return ImportedFiles(found, collector.skipped)


def _document(file: Path, projects: Projects, collector: Collector) -> ImportedFile:
    given, root = fields.stored_as(collector.project), _root_of(file)
    if _is_a_rule_file(file):
        is_personal = locations.client_folder_of(file) is not None
        project = (
            given
            if projects.is_named
            else None
            if is_personal
            else given or projects.of_folder(home_of(file))
        )
    elif collector.project:
        project = given
    else:
        project = projects.of_folder(root) if root else projects.here()
    # A file is followed in each checkout only of its own project's repository.
    is_at_home = root and project and (project == projects.of_folder(root) or not projects.is_named)
    document = read_as(project, file, root, collector)
    if root and is_at_home and WorkingTree(root).tracks(document.name):
        return document._replace(location="")
    return document


def read_as(
    project: str | None, file: Path, root: Path | None, collector: Collector
) -> ImportedFile:
    """Read a file of rules or notes for a project, as one to follow where it lies."""
    text = rule_file.read_text(file)
    if markdown_export.header(text) is not None:
        raise refused("invalid_argument", "It is a Markdown export. Import it by its own name.")
    if _is_a_rule_file(file):
        return rule_file.read(file, root, project, collector)
    return memory_files.read(file, text, root, project, collector)


def _root_of(file: Path) -> Path | None:
    """Return the root of the repository that holds a file, unless it is in a client's own folder."""
    return (
        None
        if locations.client_folder_of(file)
        else repositories.around(expand(home_of(file))).root
    )


def _is_a_rule_file(file: Path) -> bool:
    return locations.is_rule_file(file) or bool(
        locations.client_folder_of(file) and "rules" in file.parts
    )


class Reader:
    """Reads the files that are followed, with a user's settings."""

    def __init__(self, zone: tzinfo, folders: team_files.Folders, *, allow_secrets: bool) -> None:
        self._zone, self._folders, self._allow_secrets = zone, folders, allow_secrets

    def team_folder(self, root: Path) -> TeamFolder:
        return self._folders.at(root)

    def team_file(self, root: Path, name: str, project: str) -> ImportedFile:
        return team_files.read(root, name, project, self._zone)

    def imported(self, record: ImportRecord, file: Path) -> ImportedFile | None:
        """Read an imported file again.

        None for a Markdown export, which an early release recorded as one.
        """
        if markdown_export.header(rule_file.read_text(file)) is not None:
            return None
        collector = Collector(self._zone, None, self._allow_secrets)
        return read_as(record.project or None, file, _root_of(file), collector)._replace(
            name=record.name
        )
