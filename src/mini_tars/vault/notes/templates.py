"""Filling in a note template, which may have Obsidian's own tokens and Templater's calls."""

import re
from datetime import date, datetime, timedelta

from mini_tars.common.text import to_json
from mini_tars.vault.notes import properties, templater
from mini_tars.vault.notes.moment import ISO_DAY, Formats, format_date
from mini_tars.vault.notes.note import body_start

# Marks where the title goes. It is put in last, so that nothing in it is taken for a token.
_TITLE_MARK = "\0"

_OBSIDIAN_TOKEN = (
    r"\{\{\s*(?P<name>(?i:title|date|time|yesterday|tomorrow))\s*"
    r"(?:(?P<count>[-+]\d{1,3})(?P<unit>(?i:[yqmwdhs]))\s*)?"
    r"(?::(?P<format>[^}\n]*))?\}\}"
)
# A `-` inside the marks takes one line break with it. `<%+` is left for Obsidian's preview.
_TEMPLATER_TOKEN = (
    r"(?:(?:\r?\n)?<%-|<%_?)(?!\+)"
    r"(?:(?P<call>[^\n]{0,300}?)(?:[-_]%>(?:\r?\n)?|%>))?"
)
_TOKEN = re.compile(f"{_OBSIDIAN_TOKEN}|{_TEMPLATER_TOKEN}")
_DAYS_AHEAD = {"yesterday": -1, "tomorrow": 1}

# A line of frontmatter: its key or its list mark, its value, and any comment.
_PROPERTY_LINE = re.compile(
    r"(?P<key>[ \t]*(?:- +|[^\s:][^:]*: +))"
    r"""(?P<value>".*"|'.*'|.*?)"""
    r"(?P<end>(?: +#.*)?\s*)"
)


def render(template: str, title: str, now: datetime, formats: Formats) -> str | None:
    """Return the template filled in, or None if it has a script that only Templater could run."""
    day_in_title = _day_in(title, now, formats)

    def value(token: re.Match[str]) -> str:
        if token["name"]:
            return _value_of_obsidians(token, now, formats)
        call = (token["call"] or "").strip()
        if call == templater.TITLE:
            return _TITLE_MARK
        return templater.value_of(call, now, day_in_title, formats.names)

    try:
        text = _TOKEN.sub(value, template)
    except templater.Script:
        return None
    body = body_start(text)
    frontmatter = [_with_title_as_yaml(line, title) for line in text[:body].split("\n")]
    return "\n".join(frontmatter) + text[body:].replace(_TITLE_MARK, title)


def _day_in(title: str, now: datetime, formats: Formats) -> datetime | None:
    """Return the day that a note's title names, if it names one."""
    daily_name = format_date(formats.daily, now, formats.names).rpartition("/")[2]
    if title == daily_name:
        return now
    written = ISO_DAY.search(title)
    try:
        return datetime.combine(date.fromisoformat(written[0]), now.timetz()) if written else None
    except ValueError:
        return None


def _value_of_obsidians(token: re.Match[str], now: datetime, formats: Formats) -> str:
    """Return what `{{title}}`, `{{date+1d:YYYY}}` or their like stands for."""
    name = token["name"].lower()
    if name == "title":
        return _TITLE_MARK
    moment = now + timedelta(_DAYS_AHEAD.get(name, 0))
    if token["count"]:
        moment = templater.shifted(moment, int(token["count"]), token["unit"])
    usual_format = {"date": formats.date, "time": formats.time}.get(name, formats.daily)
    own_format = (token["format"] or "").strip()
    return format_date(own_format or usual_format, moment, formats.names)


def _with_title_as_yaml(line: str, title: str) -> str:
    """Put the title in a line of frontmatter, quoted as need be for YAML to read all of it."""
    parts = _PROPERTY_LINE.fullmatch(line) if _TITLE_MARK in line else None
    if not parts or _TITLE_MARK not in parts["value"]:
        return line.replace(_TITLE_MARK, title)
    value = parts["value"]
    if value.startswith('"'):
        value = value.replace(_TITLE_MARK, to_json(title)[1:-1])
    elif value.startswith("'"):
        value = value.replace(_TITLE_MARK, title.replace("'", "''"))
    elif value.startswith("[") and f'"{_TITLE_MARK}"' in value:
        value = value.replace(f'"{_TITLE_MARK}"', to_json(title))
    elif value.startswith("["):
        value = value.replace(_TITLE_MARK, properties.as_yaml(title, in_list=True))
    else:
        value = properties.as_yaml(value.replace(_TITLE_MARK, title), date_is_plain=True)
    return f"{parts['key']}{value}{parts['end']}".replace(_TITLE_MARK, title)
