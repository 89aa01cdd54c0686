"""Each client's transcripts, and the person's prompts in them.

A record of an unknown shape is passed over.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from mini_tars.assistants.setup.clients import CLIENTS

_LONGEST_LINE = 8 * 2**20  # bytes; a prompt may hold a picture
_CLAUDES_MARKS_OF_A_PROGRAM = ("isSidechain", "isMeta", "isCompactSummary")

IsHere = Callable[[str], bool]  # of a folder


class Typed(NamedTuple):
    """One prompt, as a transcript has it."""

    text: str
    at: object
    id: object = None  # the same in each copy of it, as a fork or a resume makes


class Transcripts(NamedTuple):
    """Where a client keeps its transcripts, and how to read the prompts in one."""

    pattern: str  # from the client's own folder
    read: Callable[[Path, IsHere], Iterator[Typed]]


def files_of(client: str) -> list[Path]:
    own_folder = CLIENTS[client].rules.own_folder
    if not own_folder:
        return []
    return sorted(own_folder().glob(BY_CLIENT[client].pattern))


def _lines(file: Path) -> Iterator[bytes]:
    """Yield a file's lines, but for those that are too long to be a prompt."""
    if not file.is_file():
        return
    try:
        with open(file, "rb") as opened:
            is_inside_a_long_line = False
            while line := opened.readline(_LONGEST_LINE):
                is_cut = len(line) == _LONGEST_LINE and not line.endswith(b"\n")
                if not is_cut and not is_inside_a_long_line:
                    yield line
                is_inside_a_long_line = is_cut
    except OSError:  # its client has just deleted it, or it is not ours to read
        return


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _text_of(content: object) -> str:
    """Return the text of a message, which is a string or a list of parts."""
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        return ""
    texts = (part.get("text") for part in content if isinstance(part, dict))
    return "\n".join(text for text in texts if isinstance(text, str))


def _of_claude_code(file: Path, is_here: IsHere) -> Iterator[Typed]:
    for line in _lines(file):
        if b'"user"' not in line or b'"tool_result"' in line:
            continue  # most of a transcript need not be parsed
        record = _parsed(line)
        match record:
            case {"type": "user", "message": {"content": content}, "cwd": str(folder)}:
                is_by_a_program = any(record.get(mark) for mark in _CLAUDES_MARKS_OF_A_PROGRAM)
                if not is_by_a_program and is_here(folder):
                    yield Typed(_text_of(content), record.get("timestamp"), record.get("uuid"))


def _of_codex(file: Path, is_here: IsHere) -> Iterator[Typed]:
    lines = _lines(file)
    first_record = _parsed(next(lines, b""))
    match first_record:
        case {"payload": {"source": {"subagent": _}}}:
            return
        case {"payload": {"cwd": str(folder)}} if is_here(folder):
            yield from _codexs_prompts(lines)


def _codexs_prompts(lines: Iterator[bytes]) -> Iterator[Typed]:
    for line in lines:
        if b'"UserMessage"' not in line and b'"user_message"' not in line:
            continue
        record = _parsed(line)
        payload = record.get("payload") if isinstance(record, dict) else None
        match payload:
            case {"type": "item_completed", "item": {"type": "UserMessage", "content": content}}:
                yield Typed(_text_of(content), record.get("timestamp"))
            case {"type": "user_message", "message": str(text)}:  # in its earlier releases
                yield Typed(text, record.get("timestamp"))


def _of_gemini(file: Path, is_here: IsHere) -> Iterator[Typed]:
    if not is_here(_geminis_folder(file)):
        return
    for line in _lines(file):
        if b'"user"' not in line and b'"subagent"' not in line:
            continue
        record = _parsed(line)
        match record:
            case {"kind": "subagent"}:
                return
            case {"type": "user", "content": content}:
                # What it displays is without the files that `@` has attached.
                typed = record.get("displayContent") or content
                yield Typed(_text_of(typed), record.get("timestamp"), record.get("id"))


def _geminis_folder(file: Path) -> str:
    """Return the folder of the project that a transcript is filed under, or ""."""
    first_line = next(_lines(file.parents[1] / ".project_root"), b"")
    return first_line.decode("utf-8", "replace").strip()


def _of_copilot(file: Path, is_here: IsHere) -> Iterator[Typed]:
    folder = _copilots_folder(file)
    for line in _lines(file):
        if b'"user.message"' not in line and b'"session.start"' not in line:
            continue
        record = _parsed(line)
        match record:
            case {"type": "session.start", "data": {"context": {"cwd": str(stated_folder)}}}:
                folder = stated_folder
            case {"type": "user.message", "data": {"content": str(text)} as data}:
                is_by_a_program = record.get("agentId") or data.get("source") not in (None, "user")
                if not is_by_a_program and is_here(folder):
                    yield Typed(text, record.get("timestamp"), record.get("id"))


def _copilots_folder(file: Path) -> str:
    """Return a session's folder as Copilot's own database has it, or ""."""
    session_id = file.parent.name
    database = file.parents[2] / "session-store.db"
    read_only = f"{database.as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(read_only, uri=True, timeout=1)) as connection:
            cursor = connection.execute("SELECT cwd FROM sessions WHERE id = ?", [session_id])
            rows = cursor.fetchall()
    except sqlite3.Error:
        return ""
    return str(rows[0][0]) if rows else ""


BY_CLIENT = {
    "claude-code": Transcripts("projects/*/*.jsonl", _of_claude_code),
    "codex": Transcripts("sessions/*/*/*/rollout-*.jsonl", _of_codex),
    "gemini": Transcripts("tmp/*/chats/session-*.jsonl", _of_gemini),
    "copilot": Transcripts("session-state/*/events.jsonl", _of_copilot),
}
