"""A vault's layout: the roles of its folders and the names of its sections.

They come from `.vault-mcp.json`, the numbered convention or Obsidian's settings.
"""

import json
import os
import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mini_tars.common.text import nfc, to_json
from mini_tars.messages import Message, Refusal, refused
from mini_tars.vault.notes.templates import DATE, TIME, Formats, format_date, is_a_day, language_of
from mini_tars.vault.reading import disk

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
    # Whether its headings follow the notes and the user, since no convention or setting fixes them.
    adapts: bool = False
    daily_format: str = DATE
    daily_template: str = ""
    formats: Formats = field(default_factory=Formats)
    markdown_links: bool = False
    link_form: str = "shortest"  # or "relative", "absolute"
    ignored: tuple[str, ...] = ()  # patterns of paths kept out of search
    problems: tuple[str, ...] = ()  # paths of Obsidian's settings that cannot be read

    @property
    def structured(self) -> bool:
        """Whether the vault keeps domains and maps of content, and so their Portuguese keys."""
        return "wiki" in self.folders

    def section(self, key: str, text: str) -> str:
        """Return a section's name.

        If the layout adapts, a name that `text` already has, in either language, wins.
        """
        usual = self.sections[key]
        if not self.adapts:
            return usual
        for spelling in (usual, *_SECTIONS[key].in_every_language()):
            as_heading_or_label = rf"(?mi)^(?:## +|\*\*)({spelling})(?::\*\*|[ \t\r]*$)"
            written = re.search(as_heading_or_label, nfc(text))
            if written:
                return written[1]
        return usual

    def wording(self, message: Message) -> str:
        """Return a heading that no setting names.

        It is in the user's language if the layout adapts, and else in Portuguese.
        """
        if self.adapts:
            return message()
        return message.in_language("pt")

    def holds(self, role: str, path: str) -> bool:
        """Tell whether `path` is inside the folder that has this role."""
        folder = self.folders.get(role)
        return bool(folder) and nfc(path).lower().startswith(f"{folder}/".lower())

    def searches(self, path: str) -> bool:
        """Tell whether search covers `path`: it does unless that is a template or is ignored."""
        if self.holds("templates", path):
            return False
        return not any(re.search(pattern, nfc(path)) for pattern in self.ignored)

    def is_structural(self, note: "Note") -> bool:
        """Tell whether a note only points at knowledge: a map, a daily note or the index."""
        if note.tipo in ("moc", "daily") or self.holds("daily", note.path):
            return True
        days_are_at_the_root = self.folders.get("daily") == ""
        if days_are_at_the_root and is_a_day(note.path[: -len(".md")], self.daily_format):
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
        """Return the path of that day's daily note, or None if the vault keeps no daily notes."""
        folder = self.folders.get("daily")
        if folder is None:
            return None
        name = format_date(self.daily_format, day, self.formats.names)
        return posixpath.join(folder, f"{name}.md")

    def map_path(self, domain: str) -> str:
        return f"{self.folders['wiki']}/{domain}/{domain}-moc.md"

    @property
    def index_path(self) -> str | None:
        return f"{self.folders['index']}/index-knowledge.md" if "index" in self.folders else None


def load(root: Path, notes: Collection[str]) -> Layout:
    """Work out the layout of the vault at `root`, which has notes at these paths."""
    own = read_layout_file(root)
    settings = _Settings(root)
    templates = settings.read("templates")
    formats = Formats(
        date=_text(templates.get("dateFormat")) or DATE,
        time=_text(templates.get("timeFormat")) or TIME,
    )
    sections = _DEFAULTS["sections"] | own["sections"]

    folders = {role: name for role, name in NUMBERED.items() if os.path.isdir(f"{root}/{name}")}
    # One folder proves little: many ways of numbering a vault have a `99-archive`.
    follows_the_convention = not notes or "wiki" in folders or len(folders) > 1
    if follows_the_convention:
        folders = _DEFAULTS["folders"] | own["folders"]
        return Layout(folders, sections, formats=formats, problems=tuple(settings.unreadable))

    # Any other vault goes by Obsidian's settings, wherever its layout file is silent.
    daily = settings.daily_notes()
    if daily is None:
        daily = {}
    else:
        folders["daily"] = _folder(daily.get("folder")) or folders.get("daily", "")
    templates_folder = _folder(templates.get("folder")) or _usual_templates_folder(root)
    if templates_folder:
        folders["templates"] = templates_folder
    folders |= own["folders"]

    adapts = not own["sections"]
    if adapts:
        sections = {key: name() for key, name in _SECTIONS.items()}
    daily_format = _folder(daily.get("format")) or DATE
    daily_names = _names_within(folders.get("daily", ""), notes)
    app = settings.read("app")
    return Layout(
        folders,
        sections,
        adapts=adapts,
        daily_format=daily_format,
        daily_template=_folder(daily.get("template")),
        formats=formats._replace(names=language_of(daily_names, daily_format)),
        markdown_links=app.get("useMarkdownLinks") is True,
        link_form=str(app.get("newLinkFormat")),
        ignored=_ignored_patterns(app.get("userIgnoreFilters")),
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
        if path.startswith(prefix):
            yield path[len(prefix) : -len(".md")]


def _ignored_patterns(rules: object) -> tuple[str, ...]:
    """Return the patterns for Obsidian's excluded files: each a `/regex/` or a path's beginning."""
    if not isinstance(rules, list):
        return ()
    patterns = []
    for rule in rules:
        if not isinstance(rule, str) or not rule:
            continue
        is_a_regex = len(rule) > 2 and rule.startswith("/") and rule.endswith("/")
        if is_a_regex:
            with suppress(re.error):  # one that Python cannot read excludes nothing
                patterns.append(re.compile(f"(?i){rule[1:-1]}").pattern)
        else:
            patterns.append("(?i)^" + re.escape(nfc(rule)))
    return tuple(patterns)


def read_layout_file(root: Path) -> dict[str, dict[str, str]]:
    """Return the layout file's `folders` and `sections`.

    A file that exists and is not valid is refused.
    """
    chosen: dict[str, dict[str, str]] = {group: {} for group in _DEFAULTS}
    if not os.path.lexists(f"{root}/{LAYOUT_FILE}"):
        return chosen
    content = _read_json(root / LAYOUT_FILE)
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
        name = _folder(value)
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


def settings_that_name(root: Path, path: str) -> list[str]:
    """Return Obsidian's settings files that hold a note's path, as a bookmark or a template."""
    with_ending = re.escape(to_json(nfc(path)))
    without_ending = re.escape(to_json(nfc(path).removesuffix(".md")))
    mention = re.compile(f'"(?:path|template)": ?(?:{with_ending}|{without_ending})')
    settings = _Settings(root)
    return [
        f".obsidian/{name}.json"
        for name in ("bookmarks", "daily-notes", "zk-prefixer")
        if mention.search(nfc(to_json(settings.read(name))))
    ]


class _Settings:
    """A reader of Obsidian's settings files, which records those that it could not read."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.unreadable: list[str] = []

    def read(self, name: str) -> dict[str, Any]:
        """Return a file's settings, which are empty if it is missing or cannot be read."""
        return self._values(name, dict) or {}

    def daily_notes(self) -> dict[str, Any] | None:
        """Return the settings for daily notes.

        Returns None if Obsidian keeps none here, or there is no telling where.
        """
        has_settings = os.path.isdir(f"{self._root}/.obsidian")
        if not has_settings or not self._daily_notes_are_on():
            return None
        values: dict[str, Any] | None = self._values("daily-notes", dict)
        return values

    def _daily_notes_are_on(self) -> bool:
        plugins = self._values("core-plugins", dict, list)
        if plugins is None:
            return True
        if isinstance(plugins, list):  # older versions list those that are on
            return "daily-notes" in plugins
        return bool(plugins.get("daily-notes", True))

    def _values(self, name: str, *shapes: type) -> Any:
        """Return a file's JSON: empty if there is no such file, and None if it cannot be read."""
        path = f".obsidian/{name}.json"
        if not os.path.lexists(f"{self._root}/{path}"):
            return {}
        if not os.path.islink(self._root / ".obsidian"):
            values = _read_json(self._root / path)
            if isinstance(values, shapes):
                return values
        self.unreadable.append(path)
        return None


def _read_json(file: Path) -> object:
    """Return a file's JSON, or None if it cannot be read or is not valid."""
    try:
        return json.loads(disk.read(file))
    except (OSError, ValueError, RecursionError, disk.Unreadable):
        return None


def _text(value: object) -> str:
    return nfc(value).strip() if isinstance(value, str) else ""


def _folder(value: object) -> str:
    return _text(value).strip("/")
