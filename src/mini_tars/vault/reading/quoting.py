"""Quoting notes in answers.

Text from the vault is escaped, so that it cannot pass for a line of the answer itself.
"""

import re
from collections.abc import Callable, Sequence

from mini_tars.common.text import escape, nfc, readable, shorten
from mini_tars.messages import phrases, say
from mini_tars.vault.display import shown_lines
from mini_tars.vault.notes.note import Note, original_of
from mini_tars.vault.reading.finder import Result

BUDGET = 8_000  # characters, for all the passages of an answer
SHORTEST_SNIPPET = 400

_DATA = re.compile(r"(\S{120})\S{80,}")  # inline base64, or a badge's address
# characters; a long line is searched for the best match in pieces of about this size
_CONTEXT = 100

WordCount = Callable[[str], int]  # how many words of the query a text has


def brief(text: str, limit: int = 300) -> str:
    return escape(shorten(readable(text), limit))


def path_and_title(note: Note) -> str:
    return f"{escape(nfc(note.path))} — {brief(note.title)}" + "".join(
        f" [{mark}]" for mark in _as_a_copy(note)
    )


def _as_a_copy(note: Note) -> list[str]:
    return (
        [say("conflict copy of {path}", path=original)]
        if (original := original_of(note.path))
        else []
    )


def passages(results: Sequence[Result], words_in: WordCount) -> list[str]:
    """Quote as many results as fit in the budget, once the longest have been cut to their share."""
    texts = [result.note.text[result.chunk.start : result.chunk.end] for result in results]
    if sum(map(len, texts)) > BUDGET:
        texts = [_DATA.sub(r"\1…", text) for text in texts]
    cap = max(_fair_share(list(map(len, texts))), SHORTEST_SNIPPET)
    quoted, room = [], BUDGET
    for result, text in zip(results, texts, strict=True):
        start, snippet = _excerpt(text, cap, words_in) if len(text) > cap else (0, text)
        if (room := room - len(snippet)) < 0:
            break
        quoted.append(_passage(result, snippet, result.chunk.line + text.count("\n", 0, start)))
    return quoted


def _fair_share(lengths: list[int]) -> int:
    """Return the highest cap on length under which all passages fit.

    What short ones leave goes to the long ones.
    """
    room = BUDGET
    for done, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - done)):
            return share
        room -= length
    return BUDGET


def _excerpt(text: str, cap: int, words_in: WordCount) -> tuple[int, str]:
    """Return an excerpt's start, and at most `cap` characters with the best match: whole lines, if
    its line fits.
    """
    pieces = re.finditer(rf"[^\n]{{1,{_CONTEXT}}}\S{{0,{_CONTEXT}}}", text)
    best = max(pieces, key=lambda piece: words_in(piece[0]), default=None)
    first, last = best.span() if best else (0, 0)
    line_start, line_end = text.rfind("\n", 0, first) + 1, f"{text}\n".find("\n", last)
    if line_end - line_start <= cap:
        start = 0 if line_end <= cap else line_start
        return start, text[start : f"{text}\n".rfind("\n", start, start + cap + 1)]
    end = min(first + cap - 2, line_end)
    return first, ("…" if first > line_start else "") + text[first:end] + (
        "…" if end < line_end else ""
    )


def _passage(result: Result, snippet: str, line: int) -> str:
    note, chunk = result.note, result.chunk
    starts_a_line = note.text[chunk.start - 1 : chunk.start] in ("", "\n")
    ends_a_line = chunk.end >= len(note.text) or "\n" in note.text[chunk.end - 1 : chunk.end + 1]
    is_whole = starts_a_line and ends_a_line and snippet == note.text[chunk.start : chunk.end]
    flags = [
        f"score {result.score:.2f}",
        *([phrases.FACT_WEAK()] if result.weak else []),
        *_as_a_copy(note),
        *([say("via graph")] if result.via_graph else []),
        *([] if is_whole else [say("snippet truncated")]),
    ]
    trail = f" — {brief(chunk.trail)}" if chunk.trail else ""
    quoted = (f"> {each}" for each in shown_lines(snippet.removesuffix("\n")))
    return "\n".join([f"{escape(nfc(note.path))}:{line}{trail} ({', '.join(flags)})", *quoted])
