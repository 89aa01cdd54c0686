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

_LONG_DATA = re.compile(r"(\S{120})\S{80,}")  # inline base64, or a badge's address
# A long line is searched for the best match in pieces of about 100 characters, and whole words.
_PIECE = re.compile(r"[^\n]{1,100}\S{0,100}")

WordCount = Callable[[str], int]  # how many words of the query a text has


def brief(text: str, limit: int = 300) -> str:
    """Return a text from the vault shortened, and safe to show on one line."""
    return escape(shorten(readable(text), limit))


def path_and_title(note: Note) -> str:
    line = f"{escape(nfc(note.path))} — {brief(note.title)}"
    copy_mark = _conflict_copy_mark(note)
    return f"{line} [{copy_mark}]" if copy_mark else line


def _conflict_copy_mark(note: Note) -> str:
    """Return the words that mark a conflict copy, or "" for any other note."""
    original = original_of(note.path)
    return say("conflict copy of {path}", path=original) if original else ""


def passages(results: Sequence[Result], words_in: WordCount) -> list[str]:
    """Quote as many results as fit in the budget, once the longest have been cut to their share."""
    texts = [result.text for result in results]
    if sum(len(text) for text in texts) > BUDGET:
        texts = [_LONG_DATA.sub(r"\1…", text) for text in texts]
    share = _fair_share([len(text) for text in texts])
    cap = max(share, SHORTEST_SNIPPET)

    quoted = []
    room = BUDGET
    for result, text in zip(results, texts, strict=True):
        start, snippet = _excerpt(text, cap, words_in)
        room -= len(snippet)
        if room < 0:
            break
        first_line = result.chunk.line + text.count("\n", 0, start)
        quoted.append(_passage(result, snippet, first_line))
    return quoted


def _fair_share(lengths: list[int]) -> int:
    """Return the highest cap on length under which all passages fit.

    What short ones leave goes to the long ones.
    """
    room = BUDGET
    for done, length in enumerate(sorted(lengths)):
        share = room // (len(lengths) - done)
        if length > share:
            return share
        room -= length
    return BUDGET


def _excerpt(text: str, cap: int, words_in: WordCount) -> tuple[int, str]:
    """Return an excerpt's start, and at most `cap` characters that hold the best match.

    They are whole lines, if the line of that match fits.
    """
    if len(text) <= cap:
        return 0, text
    best = max(_PIECE.finditer(text), key=lambda piece: words_in(piece[0]), default=None)
    best_start, best_end = best.span() if best else (0, 0)
    lines = text + "\n"  # so that the last line has an end too
    line_start = lines.rfind("\n", 0, best_start) + 1
    line_end = lines.find("\n", best_end)
    if line_end - line_start <= cap:
        start = 0 if line_end <= cap else line_start
        end = lines.rfind("\n", start, start + cap + 1)
        return start, text[start:end]

    end = min(best_start + cap - 2, line_end)  # with room for an ellipsis on each side
    before = "…" if best_start > line_start else ""
    after = "…" if end < line_end else ""
    return best_start, before + text[best_start:end] + after


def _passage(result: Result, snippet: str, first_line: int) -> str:
    """Return a line that says where a snippet is from, and then the snippet, quoted."""
    place = f"{escape(nfc(result.note.path))}:{first_line}"
    trail = f" — {brief(result.chunk.trail)}" if result.chunk.trail else ""
    flags = ", ".join(_flags(result, snippet))
    quoted = [f"> {line}" for line in shown_lines(snippet.removesuffix("\n"))]
    return "\n".join([f"{place}{trail} ({flags})", *quoted])


def _flags(result: Result, snippet: str) -> list[str]:
    flags = [f"score {result.score:.2f}"]
    if result.weak:
        flags.append(phrases.FACT_WEAK())
    copy_mark = _conflict_copy_mark(result.note)
    if copy_mark:
        flags.append(copy_mark)
    if result.via_graph:
        flags.append(say("via graph"))
    if not _is_whole(result, snippet):
        flags.append(say("snippet truncated"))
    return flags


def _is_whole(result: Result, snippet: str) -> bool:
    """Tell whether the snippet is all of its passage, and that passage is whole lines."""
    text = result.note.text
    chunk = result.chunk
    starts_a_line = text[chunk.start - 1 : chunk.start] in ("", "\n")
    ends_a_line = chunk.end >= len(text) or "\n" in text[chunk.end - 1 : chunk.end + 1]
    return starts_a_line and ends_a_line and snippet == result.text
