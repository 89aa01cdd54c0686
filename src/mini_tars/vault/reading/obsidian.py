"""Reading Obsidian's own settings, in `.obsidian/`."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from mini_tars.common.text import nfc, to_json
from mini_tars.vault.reading import disk

# The plugins' ids.
_PERIODIC_NOTES = "periodic-notes"
_TEMPLATER = "templater-obsidian"


class DailyNotes(NamedTuple):
    """Where Obsidian keeps daily notes, and how it makes one. What is not set is empty."""

    folder: str = ""
    format: str = ""
    template: str = ""


class Settings:
    """A reader of Obsidian's settings files, which records those that it could not read."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.exist = os.path.isdir(f"{root}/.obsidian")
        self.unreadable: list[str] = []

    def read(self, name: str) -> dict[str, Any]:
        """Return a file's settings, which are empty if it is missing or cannot be read."""
        return self._values(name, dict) or {}

    def daily_notes(self) -> DailyNotes | None:
        """Return the settings of Periodic Notes if it keeps the days, or else the core plugin's.

        Returns None if Obsidian keeps no daily notes here, or there is no telling where.
        """
        if not self.exist:
            return None
        values = self._days_of_periodic_notes()
        if values is None and self._is_core_plugin_on("daily-notes"):
            values = self._values("daily-notes", dict)
        if values is None:
            return None
        folder = as_path(values.get("folder"))
        template = as_path(values.get("template") or values.get("templatePath"))
        return DailyNotes(
            folder=folder,
            format=as_path(values.get("format")),
            template=template or self._templaters_template_for(folder),
        )

    def _plugin_settings(self, plugin: str) -> dict[str, Any]:
        """Return a community plugin's settings, which are empty if it is off."""
        values = self.read(f"plugins/{plugin}/data")
        if not values:
            return {}
        plugins_on = self._values("community-plugins", list)
        is_off = isinstance(plugins_on, list) and plugin not in plugins_on
        return {} if is_off else values

    def _templaters_template_for(self, folder: str) -> str:
        """Return the template that Templater puts in each new note of a folder, or ""."""
        values = self._plugin_settings(_TEMPLATER)
        entries = values.get("folder_templates")
        is_on = values.get("trigger_on_file_creation") and values.get("enable_folder_templates", 1)
        if not is_on or not isinstance(entries, list):
            return ""
        by_folder = {
            as_path(entry.get("folder")): as_path(entry.get("template"))
            for entry in entries
            if isinstance(entry, dict) and entry.get("folder")
        }
        while folder and folder not in by_folder:
            folder = folder.rpartition("/")[0]
        return by_folder.get(folder, "")

    def _days_of_periodic_notes(self) -> dict[str, Any] | None:
        values = self._plugin_settings(_PERIODIC_NOTES)
        days = _active_calendar_set(values).get("day") or values.get("daily")
        if isinstance(days, dict) and days.get("enabled"):
            return days
        return None

    def _is_core_plugin_on(self, name: str) -> bool:
        plugins = self._values("core-plugins", dict, list)
        if plugins is None:
            return True
        if isinstance(plugins, list):  # older versions list those that are on
            return name in plugins
        return bool(plugins.get(name, True))

    def _values(self, name: str, *shapes: type) -> Any:
        """Return a file's JSON: empty if there is no such file, and None if it cannot be read."""
        path = f".obsidian/{name}.json"
        if not os.path.lexists(f"{self._root}/{path}"):
            return {}
        if not os.path.islink(self._root / ".obsidian"):
            values = read_json(self._root / path)
            if isinstance(values, shapes):
                return values
        self.unreadable.append(path)
        return None


def _active_calendar_set(values: dict[str, Any]) -> dict[str, Any]:
    """Return the settings in use, in the form that Periodic Notes has had since its version 1."""
    calendar_sets = values.get("calendarSets")
    if not isinstance(calendar_sets, list):
        return {}
    active = values.get("activeCalendarSet")
    for calendar_set in calendar_sets:
        if isinstance(calendar_set, dict) and active in (None, calendar_set.get("id")):
            return calendar_set
    return {}


def settings_that_name(root: Path, path: str) -> list[str]:
    """Return Obsidian's settings files that hold a note's path, as a bookmark or a template."""
    with_ending = re.escape(to_json(nfc(path)))
    without_ending = re.escape(to_json(nfc(path).removesuffix(".md")))
    mention = re.compile(f'"(?:path|template|templatePath)": ?(?:{with_ending}|{without_ending})')
    settings = Settings(root)
    return [
        f".obsidian/{name}.json"
        for name in ("bookmarks", "daily-notes", f"plugins/{_PERIODIC_NOTES}/data", "zk-prefixer")
        if mention.search(nfc(to_json(settings.read(name))))
    ]


def read_json(file: Path) -> object:
    """Return a file's JSON, or None if it cannot be read or is not valid."""
    try:
        return json.loads(disk.read(file))
    except (OSError, ValueError, RecursionError, disk.Unreadable):
        return None


def as_text(value: object) -> str:
    """Return a setting's text, or "" if it is of another type."""
    return nfc(value).strip() if isinstance(value, str) else ""


def as_path(value: object) -> str:
    return as_text(value).strip("/")
