"""What each folder is for: from `.vault-mcp.json`, the numbered convention, or Obsidian's own settings."""

import json
import os
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mini_tars.common.text import nfc
from mini_tars.messages import vault
from mini_tars.vault.notes.templates import is_a_day, moment
from mini_tars.vault.reading import disk

if TYPE_CHECKING:  # the server checks the layout before its handshake, and should not wait for YAML to load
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
_DEFAULTS = {
    "folders": NUMBERED | {"templates": "_templates"},
    "sections": {
        "notes": "Notas",
        "domains": "Domínios",
        "captures": "Capturas",
        "links": "Links",
        "related": "Relacionados",
        "context": "Contexto",
    },
}


@dataclass(frozen=True, slots=True)
class Layout:
    folders: dict[str, str]  # by role; a role that the vault lacks is absent, and "" is the root
    sections: dict[str, str]
    daily_format: str = "YYYY-MM-DD"
    daily_template: str = ""
    markdown_links: bool = False
    link_form: str = "shortest"  # or "relative", "absolute"
    ignored: tuple[str, ...] = ()  # patterns of paths kept out of search
    problems: tuple[str, ...] = ()  # paths of Obsidian's settings that cannot be read

    @property
    def structured(self) -> bool:
        """Whether it keeps domains and maps of content, and so the Portuguese keys that go with them."""
        return "wiki" in self.folders

    def holds(self, role: str, path: str) -> bool:
        folder = self.folders.get(role)
        return bool(folder) and nfc(path).lower().startswith(f"{folder}/".lower())

    def searches(self, path: str) -> bool:
        return not self.holds("templates", path) and not any(re.search(pattern, nfc(path)) for pattern in self.ignored)

    def is_structural(self, note: "Note") -> bool:
        """A map of content, a daily note or the index: it points at knowledge, and holds none."""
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
        """None if the vault keeps no daily notes."""
        folder = self.folders.get("daily")
        return None if folder is None else posixpath.join(folder, moment(self.daily_format, day) + ".md")

    def map_path(self, domain: str) -> str:
        return f"{self.folders['wiki']}/{domain}/{domain}-moc.md"

    @property
    def index_path(self) -> str | None:
        return f"{self.folders['index']}/index-knowledge.md" if "index" in self.folders else None


def load(root: Path, *, has_notes: bool) -> Layout:
    own = configured(root)
    sections = _DEFAULTS["sections"] | own["sections"]
    if not has_notes or any(os.path.isdir(f"{root}/{folder}") for folder in NUMBERED.values()):
        return Layout(_DEFAULTS["folders"] | own["folders"], sections)
    settings = _Settings(root)
    daily, templates, app = (settings.read(name) for name in ("daily-notes", "templates", "app"))
    folders = {"daily": _folder(daily.get("folder"))} if daily else {}
    names = (name for name in ("Templates", "templates", "_templates") if os.path.isdir(f"{root}/{name}"))
    if folder := _folder(templates.get("folder")) or next(names, ""):
        folders["templates"] = folder
    filters = app.get("userIgnoreFilters")
    return Layout(
        folders | own["folders"],
        sections,
        daily_format=_folder(daily.get("format")) or "YYYY-MM-DD",
        daily_template=_folder(daily.get("template")),
        markdown_links=app.get("useMarkdownLinks") is True,
        link_form=str(app.get("newLinkFormat")),
        ignored=tuple(filter(None, map(_pattern, filters if isinstance(filters, list) else ()))),
        problems=tuple(settings.unreadable),
    )


def configured(root: Path) -> dict[str, dict[str, str]]:
    """The layout file's `folders` and `sections`. Refuses a file that is there and is not valid."""
    try:
        content = json.loads(disk.read(root / LAYOUT_FILE)) if os.path.lexists(f"{root}/{LAYOUT_FILE}") else {}
    except (OSError, ValueError, RecursionError, disk.Unreadable):
        content = None
    if not isinstance(content, dict):
        raise vault.BAD_LAYOUT(key="JSON")
    chosen: dict[str, dict[str, str]] = {group: {} for group in _DEFAULTS}
    for group, values in content.items():
        if group == "$schema":
            continue
        if group not in _DEFAULTS or not isinstance(values, dict):
            raise vault.BAD_LAYOUT(key=group)
        for key, value in values.items():
            text = _folder(value) if group == "folders" else value.strip() if isinstance(value, str) else ""
            unusable = r"(?:^|/)\.|\\|//" if group == "folders" else r"^#"
            if key not in _DEFAULTS[group] or not text or not text.isprintable() or re.search(unusable, text):
                raise vault.BAD_LAYOUT(key=f"{group}.{key}")
            chosen[group][key] = text
    folders = [folder.lower() for folder in (_DEFAULTS["folders"] | chosen["folders"]).values()]
    if shared := next((folder for folder in folders if folders.count(folder) > 1), None):
        raise vault.LAYOUT_ROLES(folder=shared)
    return chosen


class _Settings:
    """Obsidian's own files. One that is missing or cannot be read is left at its defaults."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.unreadable: list[str] = []

    def read(self, name: str) -> dict[str, Any]:
        path = f".obsidian/{name}.json"
        if not os.path.lexists(f"{self._root}/{path}"):
            return {}
        with suppress(OSError, ValueError, RecursionError, disk.Unreadable):
            if not (self._root / ".obsidian").is_symlink():
                values = json.loads(disk.read(self._root / path))
                if isinstance(values, dict):
                    return values
        self.unreadable.append(path)
        return {}


def _folder(value: object) -> str:
    return nfc(value).strip().strip("/") if isinstance(value, str) else ""


def _pattern(rule: object) -> str | None:
    if not isinstance(rule, str) or not rule:
        return None
    if len(rule) > 2 and rule[0] == rule[-1] == "/":
        with suppress(re.error):
            return re.compile(f"(?i){rule[1:-1]}").pattern
        return None
    return "(?i)^" + re.escape(nfc(rule))
