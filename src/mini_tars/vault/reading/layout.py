"""A vault's layout: the roles of its folders and the names of its sections.

They come from `.vault-mcp.json`, the numbered convention or Obsidian's settings.
"""

import os
import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from mini_tars.common.text import nfc
from mini_tars.messages import Message, Refusal, language, refused
from mini_tars.vault.notes.moment import (
    DATE,
    ENGLISH,
    TIME,
    Formats,
    format_date,
    is_a_day,
    language_of,
)
from mini_tars.vault.reading import obsidian
from mini_tars.vault.reading.obsidian import as_path, as_text

# The server checks the layout before its handshake, and should not wait for YAML to load.
if TYPE_CHECKING:
    from mini_tars.vault.notes.note import Note

LAYOUT_FILE = ".vault-mcp.json"
NUMBERED = {
    "index": "00-index",
    "raw": "01-raw",
    "wiki": "02-wiki",
    "projects": "03-projects",
    "daily": "04-daily",
    "archive": "99-archive",
}

_SECTIONS = {
    "notes": Message("Notes"),
    "domains": Message("Domains"),
    "captures": Message("Captures"),
    "links": Message("Links"),
    "related": Message("Related"),
    "context": Message("Context"),
}
_BAD_LAYOUT = Refusal(
    "invalid_argument",
    "<vault>/.vault-mcp.json is not valid ({key}). Give known `folders` and `sections` plain "
    "names, or remove it.",
)
_DEFAULTS = {
    "folders": NUMBERED | {"templates": "_templates"},
    "sections": {key: name.in_language("pt") for key, name in _SECTIONS.items()},
}
_UNUSABLE_FOLDER = re.compile(r"(?:^|/)\.|\\|//")  # a hidden or empty part, or a backslash
_USUAL_TEMPLATE_FOLDERS = ("Templates", "templates", "_templates")


@dataclass(frozen=True, slots=True)
class Layout:
    """Where a vault keeps each kind of note, and how its notes are written."""

    folders: dict[str, str]  # by role; a role that the vault lacks is absent, and "" is the root
    sections: dict[str, str]
    is_numbered: bool  # it follows vault-mcp's convention, whose words are Portuguese
    can_name_days: bool  # false if its daily notes are named in a language that is not known here
    daily_template: str = ""
    formats: Formats = field(default_factory=Formats)
    markdown_links: bool = False
    link_form: str = "shortest"  # or "relative", "absolute"
    problems: tuple[str, ...] = ()  # paths of Obsidian's settings that cannot be read

    @property
    def structured(self) -> bool:
        """Whether the vault keeps domains and maps of content, and so their Portuguese keys."""
        return "wiki" in self.folders

    def section(self, key: str, text: str) -> str:
        """Return a section's name.

        Unless the vault is numbered, a name that `text` already has, in either language, wins.
        """
        usual = self.sections[key]
        if self.is_numbered:
            return usual
        for spelling in (usual, *_SECTIONS[key].in_every_language()):
            as_heading_or_label = rf"(?mi)^(?:## +|\*\*)({spelling})(?::\*\*|[ \t\r]*$)"
            written = re.search(as_heading_or_label, nfc(text))
            if written:
                return written[1]
        return usual

    def wording(self, message: Message, **details: object) -> str:
        """Return words to write in the vault: the user's language, or a numbered vault's."""
        name = "pt" if self.is_numbered else language()
        return message.in_language(name).format_map(details)

    def holds(self, role: str, path: str) -> bool:
        """Tell whether `path` is inside the folder that has this role."""
        folder = self.folders.get(role)
        return bool(folder) and nfc(path).lower().startswith(f"{folder}/".lower())

    def searches(self, path: str) -> bool:
        """Tell whether search covers `path`: it does unless that is a template."""
        return not self.holds("templates", path)

    def is_structural(self, note: "Note") -> bool:
        """Tell whether a note only points at knowledge: a map, a daily note or the index."""
        if note.tipo in ("moc", "daily") or self.holds("daily", note.path):
            return True
        days_are_at_the_root = self.folders.get("daily") == ""
        if days_are_at_the_root and is_a_day(note.path[: -len(".md")], self.formats.daily):
            return True
        domain = self.domain_of(note.path)
        if domain and nfc(note.path) == self.map_path(domain):
            return True
        return nfc(note.path) == self.index_path

    def domain_of(self, path: str) -> str | None:
        """Return the name of the wiki's subfolder that `path` is in, or None if it is in none."""
        if not self.holds("wiki", path):
            return None
        within_wiki = nfc(path)[len(self.folders["wiki"]) + 1 :]
        domain, slash, _ = within_wiki.partition("/")
        return domain if slash else None

    def daily_path(self, day: datetime) -> str | None:
        """Return the path of that day's daily note, or None if there is no telling it."""
        folder = self.folders.get("daily")
        if folder is None or not self.can_name_days:
            return None
        name = format_date(self.formats.daily, day, self.formats.names)
        return posixpath.join(folder, f"{name}.md")

    def map_path(self, domain: str) -> str:
        return f"{self.folders['wiki']}/{domain}/{domain}-moc.md"

    @property
    def index_path(self) -> str | None:
        return f"{self.folders['index']}/index-knowledge.md" if "index" in self.folders else None


def load(root: Path, paths: Collection[str]) -> Layout:
    """Work out the layout of the vault at `root`, which has notes at these paths."""
    own = read_layout_file(root)
    settings = obsidian.Settings(root)
    templates = settings.read("templates")
    daily = settings.daily_notes()
    app = settings.read("app")

    folders = {role: name for role, name in NUMBERED.items() if os.path.isdir(f"{root}/{name}")}
    is_a_blank_folder = not paths and not settings.exist
    # One folder proves little: many ways of numbering a vault have a `99-archive`.
    is_numbered = is_a_blank_folder or "wiki" in folders or len(folders) > 1
    if is_numbered:
        folders = dict(_DEFAULTS["folders"])
        sections = _DEFAULTS["sections"]
        app = {}  # its links keep their own form
    else:
        sections = {key: name() for key, name in _SECTIONS.items()}
        templates_folder = as_path(templates.get("folder")) or _usual_templates_folder(root)
        if templates_folder:
            folders["templates"] = templates_folder
    if daily:
        folders["daily"] = daily.folder or folders.get("daily", "")
    folders |= own["folders"]

    daily = daily or obsidian.DailyNotes()
    daily_format = daily.format or DATE
    names = language_of(_names_within(folders.get("daily", ""), paths), daily_format)
    formats = Formats(
        date=as_text(templates.get("dateFormat")) or DATE,
        time=as_text(templates.get("timeFormat")) or TIME,
        daily=daily_format,
        names=names or ENGLISH,
    )
    return Layout(
        folders,
        sections | own["sections"],
        is_numbered=is_numbered,
        can_name_days=names is not None,
        daily_template=daily.template,
        formats=formats,
        markdown_links=app.get("useMarkdownLinks") is True,
        link_form=str(app.get("newLinkFormat", "shortest")),
        problems=tuple(settings.unreadable),
    )


def _usual_templates_folder(root: Path) -> str | None:
    for name in _USUAL_TEMPLATE_FOLDERS:
        if os.path.isdir(f"{root}/{name}"):
            return name
    return None


def _names_within(folder: str, notes: Collection[str]) -> Iterator[str]:
    """Yield the paths of a folder's notes, from that folder and without `.md`."""
    prefix = posixpath.join(folder, "")
    for path in notes:
        if path.startswith(prefix) and path.endswith(".md"):
            yield path[len(prefix) : -len(".md")]


def read_layout_file(root: Path) -> dict[str, dict[str, str]]:
    """Return the layout file's `folders` and `sections`.

    A file that exists and is not valid is refused.
    """
    chosen: dict[str, dict[str, str]] = {group: {} for group in _DEFAULTS}
    if not os.path.lexists(f"{root}/{LAYOUT_FILE}"):
        return chosen
    content = obsidian.read_json(root / LAYOUT_FILE)
    if not isinstance(content, dict):
        raise _BAD_LAYOUT(key="JSON")
    for group, values in content.items():
        if group == "$schema":
            continue
        if group not in _DEFAULTS or not isinstance(values, dict):
            raise _BAD_LAYOUT(key=group)
        for key, value in values.items():
            name = _usable_name(group, value)
            if key not in _DEFAULTS[group] or not name:
                raise _BAD_LAYOUT(key=f"{group}.{key}")
            chosen[group][key] = name
    _refuse_shared_folders(_DEFAULTS["folders"] | chosen["folders"])
    return chosen


def _usable_name(group: str, value: object) -> str:
    """Return a value as the name of one of the `folders` or `sections`, or "" if it cannot be."""
    if not isinstance(value, str):
        return ""
    if group == "folders":
        name = as_path(value)
        is_plain = not _UNUSABLE_FOLDER.search(name)
    else:
        name = value.strip()
        is_plain = not name.startswith("#")
    return name if is_plain and name.isprintable() else ""


def _refuse_shared_folders(folders: dict[str, str]) -> None:
    names = [name.lower() for name in folders.values()]
    for name in names:
        if names.count(name) > 1:
            raise refused(
                "invalid_argument",
                "<vault>/.vault-mcp.json gives two roles to {folder}. Give each role its own "
                "folder.",
                folder=name,
            )
