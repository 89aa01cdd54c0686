"""What is searched in each passage of a note."""

import re
from bisect import bisect_left

from mini_tars.vault.notes.chunks import Chunk
from mini_tars.vault.notes.note import Note, stem, texts_in

WEIGHTS = {"names": 3.0, "trail": 3.0, "tags": 2.0, "folders": 1.0, "prose": 1.0, "code": 0.5}

_LONGEST_LABEL = 1_000  # characters of names or headings, which every passage repeats
_NAMED_ELSEWHERE = ("tags", "tag", "aliases", "alias")
_MARKUP = '[]()<>|="?'  # never part of a term
_ADDRESS = re.compile(r"://\S+")


def of(note: Note) -> list[tuple[str, ...]]:
    """The texts of `WEIGHTS`, for each chunk in turn."""
    named, tags = " ".join(names(note))[:_LONGEST_LABEL], " ".join(note.tags)
    folders, values = " ".join(note.path.split("/")[:-1]), properties(note)
    texts: list[tuple[str, ...]] = []
    for chunk in note.chunks:
        prose, code = _prose_and_code(note, chunk)
        texts.append((named, chunk.trail[:_LONGEST_LABEL], tags, folders, _in_pieces(f"{values} {prose}"), code))
        folders = values = ""  # they go with the opening passage alone
    return texts


def names(note: Note) -> list[str]:
    return list(dict.fromkeys((stem(note.path), note.title, *note.aliases)))


def properties(note: Note) -> str:
    return " ".join(texts_in([value for key, value in note.properties.items() if key.lower() not in _NAMED_ELSEWHERE]))


def _prose_and_code(note: Note, chunk: Chunk) -> tuple[str, str]:
    text, prose, code, position = note.text, [], [], chunk.prose
    for at in range(max(bisect_left(note.code, (position, 0)) - 1, 0), len(note.code)):
        start, end = note.code[at]
        if start >= chunk.end:
            break
        if end > position:
            prose.append(text[position:start])
            position, start = min(end, chunk.end), max(start, position)
            code.append(text[start:position])
    return " ".join([*prose, text[position : chunk.end]]), " ".join(code)


def _in_pieces(text: str) -> str:
    """The index analyses each distinct run of text once. Links and addresses seldom repeat, but their parts do."""
    for sign in _MARKUP:
        text = text.replace(sign, " ")
    return _ADDRESS.sub(lambda address: address[0].replace("/", " "), text)
