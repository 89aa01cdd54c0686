"""Choosing notes by folder, tags and properties. Case never matters, as in Obsidian's own search."""

import re
from collections.abc import Callable

from mini_tars.common import coerce
from mini_tars.common.text import nfc, to_json
from mini_tars.vault.notes.note import Note, object_from, tag_key, texts_in

Wanted = Callable[[Note], bool]

_WIKI_LINK = re.compile(r"\[\[(?:[^|#\]]*/)?([^|#\]/]*)[^\]]*\]\]")
_NOTHING = {"", "null", "~"}


def note_filter(*, tipo: object, folder: object, tags: object, status: object, where: object = None) -> Wanted | None:
    """Return the test that search and list both apply to a note, or None if there is nothing to filter by."""
    branches = [tag_key(tag) + "/" for tag in coerce.strings("tags", tags or [])]  # `a` takes in `a/b`
    parent = _key(_text("folder", folder)).strip("/")
    conditions: list[tuple[tuple[str, ...], set[str]]] = [
        ((_key(name),), _sought(value)) for name, value in object_from("where", where).items()
    ]
    for names, value in ((("tipo", "type"), _text("tipo", tipo)), (("status",), _text("status", status))):
        conditions += [(names, _sought(value))] if value else []

    def wanted(note: Note) -> bool:
        return (
            (not parent or _key(note.path).startswith(parent + "/"))
            and all(_satisfies(_values(note, names), sought) for names, sought in conditions)
            and all(any(f"{tag_key(own)}/".startswith(branch) for own in note.tags) for branch in branches)
        )

    return wanted if branches or conditions or parent else None


def _satisfies(held: set[str], sought: set[str]) -> bool:
    """Tell whether a property holds every sought value. If none is sought, the property must be absent or empty."""
    return sought <= held if sought else not held


def _values(note: Note, names: tuple[str, ...]) -> set[str]:
    """Return the values of the first of these properties that has any."""
    for name in names:
        texts = texts_in([value for key, value in note.properties.items() if _key(key) == name])
        if held := set(map(_value_key, texts)) - _NOTHING:
            return held
    return set()


def _sought(value: object) -> set[str]:
    """Return the values to look for, as text: properties are read as text, so `true` and `3` are sought as written."""
    items = value if isinstance(value, list) else [value]
    return {_value_key(item if isinstance(item, str) else to_json(item)) for item in items} - _NOTHING


def _value_key(text: str) -> str:
    """Return the key by which a value is compared. A link stands for the name of its note."""
    link = _WIKI_LINK.fullmatch(text)
    return _key(link[1] if link else text)


def _key(text: str) -> str:
    return nfc(text).strip().casefold()


def _text(name: str, value: object) -> str:
    return "" if coerce.absent(value) else coerce.string(name, value).strip()
