"""A vault's folder roles and section names, from `.vault-mcp.json`, the numbered convention or
Obsidian's settings.
"""

import json
import os
import posixpath
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mini_tars.common.text import nfc, to_json
from mini_tars.messages import Message, Refusal, refused
from mini_tars.vault.notes.templates import DATE, TIME, Formats, is_a_day, language_of, moment
from mini_tars.vault.reading import disk

# the server checks the layout before its handshake, and should not wait for YAML to load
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


@dataclass(frozen=True, slots=True)
class Layout:
    folders: dict[str, str]  # by role; a role that the vault lacks is absent, and "" is the root
    sections: dict[str, str]
    # no convention or setting fixes its headings, so they follow the notes and the user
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
        """Tell whether the vault keeps domains and maps of content, and so the Portuguese keys that
        go with them.
        """
        return "wiki" in self.folders

    def section(self, key: str, text: str) -> str:
        """Return a section's name.

        If the layout adapts, a name that `text` already has, in either language, wins.
        """
        if self.adapts:
            name = _SECTIONS[key]
            for spelling in (self.sections[key], *name.in_every_language()):
                if found := re.search(
                    rf"(?mi)^(?:## +|\*\*)({spelling})(?::\*\*|[ \t\r]*$)", nfc(text)
                ):
                    return found[1]
        return self.sections[key]

    def wording(self, message: Message) -> str:
        """Return a heading that no setting names: in the user's language if the layout adapts, else
        in Portuguese.
        """
        return message() if self.adapts else message.in_language("pt")

    def holds(self, role: str, path: str) -> bool:
        """Tell whether `path` is inside the folder that has this role."""
        folder = self.folders.get(role)
        return bool(folder) and nfc(path).lower().startswith(f"{folder}/".lower())

    def searches(self, path: str) -> bool:
        """Tell whether search covers `path`, which it does unless that is a template or is ignored."""
        return not self.holds("templates", path) and not any(
            re.search(pattern, nfc(path)) for pattern in self.ignored
        )

    def is_structural(self, note: "Note") -> bool:
        """Tell whether a note is a map of content, a daily note or the index, which only point at
        knowledge.
        """
        own_map = (domain := self.domain_of(note.path)) and nfc(note.path) == self.map_path(domain)
        return (
            note.tipo in ("moc", "daily")
            or self.holds("daily", note.path)
            or (self.folders.get("daily") == "" and is_a_day(note.path[:-3], self.daily_format))
            or bool(own_map)
            or nfc(note.path) == self.index_path
        )

    def domain_of(self, path: str) -> str | None:
        if not self.holds("wiki", path):
            return None
        domain, slash, _ = nfc(path)[len(self.folders["wiki"]) + 1 :].partition("/")
        return domain if slash else None

    def daily_path(self, day: datetime) -> str | None:
        """Return the path of that day's daily note, or None if the vault keeps no daily notes."""
        folder = self.folders.get("daily")
        return (
            None
            if folder is None
            else posixpath.join(folder, moment(self.daily_format, day, self.formats.names) + ".md")
        )

    def map_path(self, domain: str) -> str:
        return f"{self.folders['wiki']}/{domain}/{domain}-moc.md"

    @property
    def index_path(self) -> str | None:
        return f"{self.folders['index']}/index-knowledge.md" if "index" in self.folders else None


def load(root: Path, notes: Collection[str]) -> Layout:
    own, settings = configured(root), _Settings(root)
    templates = settings.read("templates")
    formats = Formats(
        _text(templates.get("dateFormat")) or DATE, _text(templates.get("timeFormat")) or TIME
    )
    ours = {role: folder for role, folder in NUMBERED.items() if os.path.isdir(f"{root}/{folder}")}
    sections = _DEFAULTS["sections"] | own["sections"]
    # One folder proves little: many ways of numbering a vault have a `99-archive`.
    if not notes or "wiki" in ours or len(ours) > 1:
        folders = _DEFAULTS["folders"] | own["folders"]
        return Layout(folders, sections, formats=formats, problems=tuple(settings.unreadable))

    folders, daily, app = ours, settings.daily_notes(), settings.read("app")
    if daily is not None:
        folders["daily"] = _folder(daily.get("folder")) or ours.get("daily", "")
    names = (
        name for name in ("Templates", "templates", "_templates") if os.path.isdir(f"{root}/{name}")
    )
    if folder := _folder(templates.get("folder")) or next(names, ""):
        folders["templates"] = folder
    filters = app.get("userIgnoreFilters")
    folders, daily_format = folders | own["folders"], _folder((daily or {}).get("format")) or DATE
    start = posixpath.join(folders.get("daily", ""), "")
    daily_names = (path[len(start) : -len(".md")] for path in notes if path.startswith(start))
    return Layout(
        folders,
        sections if own["sections"] else {key: name() for key, name in _SECTIONS.items()},
        adapts=not own["sections"],
        daily_format=daily_format,
        daily_template=_folder((daily or {}).get("template")),
        formats=formats._replace(names=language_of(daily_names, daily_format)),
        markdown_links=app.get("useMarkdownLinks") is True,
        link_form=str(app.get("newLinkFormat")),
        ignored=tuple(filter(None, map(_pattern, filters if isinstance(filters, list) else ()))),
        problems=tuple(settings.unreadable),
    )


def configured(root: Path) -> dict[str, dict[str, str]]:
    """Return the layout file's `folders` and `sections`.

    A file that exists and is not valid is refused.
    """
    try:
        content = (
            json.loads(disk.read(root / LAYOUT_FILE))
            if os.path.lexists(f"{root}/{LAYOUT_FILE}")
            else {}
        )
    except (OSError, ValueError, RecursionError, disk.Unreadable):
        content = None
    if not isinstance(content, dict):
        raise _BAD_LAYOUT(key="JSON")
    chosen: dict[str, dict[str, str]] = {group: {} for group in _DEFAULTS}
    for group, values in content.items():
        if group == "$schema":
            continue
        if group not in _DEFAULTS or not isinstance(values, dict):
            raise _BAD_LAYOUT(key=group)
        for key, value in values.items():
            text = (
                _folder(value)
                if group == "folders"
                else value.strip()
                if isinstance(value, str)
                else ""
            )
            unusable = r"(?:^|/)\.|\\|//" if group == "folders" else r"^#"
            if (
                key not in _DEFAULTS[group]
                or not text
                or not text.isprintable()
                or re.search(unusable, text)
            ):
                raise _BAD_LAYOUT(key=f"{group}.{key}")
            chosen[group][key] = text
    folders = [folder.lower() for folder in (_DEFAULTS["folders"] | chosen["folders"]).values()]
    if shared := next((folder for folder in folders if folders.count(folder) > 1), None):
        raise refused(
            "invalid_argument",
            "<vault>/.vault-mcp.json gives two roles to {folder}. Give each role its own folder.",
            folder=shared,
        )
    return chosen


def settings_that_name(root: Path, path: str) -> list[str]:
    """Return those of Obsidian's settings files that hold a note's path: bookmarks, or the daily
    template's.
    """
    spellings = [to_json(nfc(path)), to_json(nfc(path).removesuffix(".md"))]
    texts = {
        name: nfc(to_json(_Settings(root).read(name)))
        for name in ("bookmarks", "daily-notes", "zk-prefixer")
    }
    named = "|".join(f'"(?:path|template)": ?{re.escape(each)}' for each in spellings)
    return [f".obsidian/{name}.json" for name, text in texts.items() if re.search(named, text)]


class _Settings:
    """A reader of Obsidian's settings files, which records those that it could not read."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.unreadable: list[str] = []

    def read(self, name: str) -> dict[str, Any]:
        return self._values(name, dict) or {}

    def daily_notes(self) -> dict[str, Any] | None:
        """Return the settings for daily notes, or None if Obsidian keeps none here or there is no
        telling where.
        """
        if not os.path.isdir(f"{self._root}/.obsidian"):
            return None
        plugins = self._values("core-plugins", dict, list)  # older versions list those that are on
        is_on = (
            "daily-notes" in plugins
            if isinstance(plugins, list)
            else (plugins or {}).get("daily-notes", True)
        )
        if not is_on:
            return None
        values: dict[str, Any] | None = self._values("daily-notes", dict)
        return values

    def _values(self, name: str, *shapes: type) -> Any:
        """Return a settings file's JSON: empty if there is no such file, and None if it cannot be
        read.
        """
        path = f".obsidian/{name}.json"
        if not os.path.lexists(f"{self._root}/{path}"):
            return {}
        with suppress(OSError, ValueError, RecursionError, disk.Unreadable):
            if not (self._root / ".obsidian").is_symlink():
                values = json.loads(disk.read(self._root / path))
                if isinstance(values, shapes):
                    return values
        self.unreadable.append(path)
        return None


def _text(value: object) -> str:
    return nfc(value).strip() if isinstance(value, str) else ""


def _folder(value: object) -> str:
    return _text(value).strip("/")


def _pattern(rule: object) -> str | None:
    if not isinstance(rule, str) or not rule:
        return None
    if len(rule) > 2 and rule[0] == rule[-1] == "/":
        with suppress(re.error):
            return re.compile(f"(?i){rule[1:-1]}").pattern
        return None
    return "(?i)^" + re.escape(nfc(rule))
