"""Reading the Markdown file or folder that an import names: each file's kind, and its project."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mini_tars import fields
from mini_tars.common import repositories
from mini_tars.common.paths import expand
from mini_tars.common.text import decode
from mini_tars.common.working_tree import WorkingTree
from mini_tars.errors import DomainError
from mini_tars.facts.draft import Batch
from mini_tars.facts.imported_files import ImportedFile, ImportedFiles
from mini_tars.messages import refused, say
from mini_tars.models import ImportRecord
from mini_tars.transfer import markdown_export, memory_files
from mini_tars.transfer.collector import Collector
from mini_tars.transfer.rules import locations, rule_file

_START_OF_AN_EXPORT = r'\s*(?:(?:```|~~~).*\s*)?\{\s*"schema_version"'  # maybe in a code fence


class Projects(NamedTuple):
    """What decides the project of an imported file."""

    is_named: bool  # by --project, which then holds for every file
    of_folder: Callable[[Path], str | None]  # as `auto` would say there
    # The working folder's project, for another program's memories.
    here: Callable[[], str | None] = lambda: None


def located(name: str) -> Path:
    """Return an absolute path, without following the file itself.

    CLAUDE.md is often a link, and its name counts.
    """
    path = Path(os.path.abspath(os.path.expanduser(name)))
    if path.is_dir():
        return expand(path)
    if locations.client_folder_of(path):
        return path
    return expand(path.parent) / path.name


def is_document(path: Path) -> bool:
    """Tell whether a path is for this module: a folder, a Markdown file or a rule file."""
    if path.is_dir():
        return True
    return path.is_file() and (path.suffix.lower() == ".md" or locations.is_rule_file(path))


def is_json_export(path: Path) -> bool:
    """Tell whether a file starts as our exports do, whatever it is called."""
    try:
        with path.open("rb") as file:
            start = file.read(200)
    except OSError:
        return False
    return bool(re.match(_START_OF_AN_EXPORT, decode(start, "replace")))


def home_of(path: Path) -> Path:
    """Return the folder whose repository, or else whose name, gives a file its project."""
    if not path.is_dir():
        return Path(locations.folder_of_rules(path) or path.parent)
    # A folder of rules is told by the files that it could hold.
    for candidate in (path / "x.mdc", path / "x.md", path):
        folder = locations.folder_of_rules(candidate)
        if folder:
            return Path(folder)
    return path


def read(path: Path, projects: Projects, collector: Collector) -> ImportedFiles:
    """Read a file, or a folder with its subfolders."""
    if not path.is_dir():
        return ImportedFiles([_read_file(path, projects, collector)], collector.skipped)
    visible = [
        file for file in rule_file.files_under(path) if not _is_hidden(file.relative_to(path))
    ]
    if not any(is_document(file) for file in visible):
        raise refused(
            "invalid_export_file",
            "{path} has no Markdown files. Give a memory folder, such as "
            "~/.claude/projects/NAME/memory.",
            path=path,
        )
    files = []
    for file in visible:
        if is_document(file):
            files.append(file)
        else:
            collector.skip(file.name, say("it is not a Markdown file."))
    return _read_files(files, path, projects, collector)


def read_markdown_export(file: Path, projects: Projects, collector: Collector) -> Batch | None:
    """Read a file that an earlier release shared, or return None for any other.

    One in a repository is that one's.
    """
    if not file.is_file():
        return None
    text = rule_file.read_text(file)
    header = markdown_export.header(text)
    if header is None:
        return None

    project = fields.project(header.get("project"))
    home = home_of(file)
    if projects.is_named:
        project = fields.stored_project(collector.project)
    elif project and repositories.around(expand(home)).root:
        project = projects.of_folder(home)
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
            reason = say("it is meant to be called up by hand. To import it, name it.")
            collector.skip(os.path.relpath(file, folder), reason)
        else:
            files.append(file)
    return _read_files(files, folder, projects, collector)


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _read_files(
    files: list[Path], folder: Path, projects: Projects, collector: Collector
) -> ImportedFiles:
    """Read some files of a folder. One that is refused is skipped alone."""
    documents = []
    for file in files:
        try:
            documents.append(_read_file(file, projects, collector))
        except DomainError as error:
            collector.skip(os.path.relpath(file, folder), error)
    return ImportedFiles(documents, collector.skipped)


def _read_file(file: Path, projects: Projects, collector: Collector) -> ImportedFile:
    root = _root_of(file)
    project = _project_of(file, root, projects, collector)
    # A file is followed in each checkout only of its own project's repository.
    is_at_home = root and project and (project == projects.of_folder(root) or not projects.is_named)
    document = _read_for(project, file, root, collector)
    if root and is_at_home and WorkingTree(root).tracks(document.name):
        return document._replace(location="")
    return document


def _project_of(
    file: Path, root: Path | None, projects: Projects, collector: Collector
) -> str | None:
    given = fields.stored_project(collector.project)
    if _is_a_rule_file(file):
        if projects.is_named:
            return given
        if locations.client_folder_of(file):  # the user's own rules hold in every project
            return None
        return given or projects.of_folder(home_of(file))
    if collector.project:
        return given
    if root:
        return projects.of_folder(root)
    return projects.here()


def _read_for(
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
    """Return the root of the repository that holds a file, unless it is in a client's folder."""
    if locations.client_folder_of(file):
        return None
    return repositories.around(expand(home_of(file))).root


def _is_a_rule_file(file: Path) -> bool:
    if locations.is_rule_file(file):
        return True
    return locations.client_folder_of(file) is not None and "rules" in file.parts


def read_again(record: ImportRecord, file: Path, collector: Collector) -> ImportedFile | None:
    """Read an imported file again.

    Returns None for a Markdown export, which an early release recorded as an imported file.
    """
    if markdown_export.header(rule_file.read_text(file)) is not None:
        return None
    document = _read_for(record.project or None, file, _root_of(file), collector)
    return document._replace(name=record.name)
