"""The events that clients send to a hook, and the answers that they understand."""

import codecs
import json
import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal, NamedTuple

from mini_tars.assistants import failures, shell
from mini_tars.assistants.clients import CLIENTS, Client
from mini_tars.common.text import to_json

Kind = Literal["start", "prompt", "command", "tool", "compaction", "other"]

# Only events that can add context, or that end a context. Cursor's names differ in their first letter.
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("SessionStart", "SubagentStart", "sessionStart"), "start"),
    **dict.fromkeys(("UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt"), "prompt"),
    **dict.fromkeys(("PreToolUse", "PostToolUse", "PostToolUseFailure", "AfterTool", "postToolUse"), "tool"),
    **dict.fromkeys(("PreCompact", "PostCompact", "PreCompress", "preCompact"), "compaction"),
}
_BEFORE_A_TOOL = ("PreToolUse", "BeforeTool", "preToolUse", "beforeShellExecution")
_CURSOR_LISTENS = ("sessionstart", "posttooluse")
_PATH_KEYS = ("file_path", "filePath", "absolute_path", "notebook_path", "target_file")
_FILE_TOOLS = ("read", "edit", "write", "view", "create", "replace")
_SHELL_TOOLS = "bash|shell|terminal|exec_command"
_FOLDER_KEYS = ("workdir", "dir_path", "working_directory")
_MOST_PATHS = 50
_LONGEST_READ = 20_000  # characters of a command in which files are looked for
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$"
# What a client puts in the user's place. Another tagged block, such as the editor's selection, may precede real words.
_MACHINE_MADE = (
    r"\s*(?:<(?:task|subagent|teammate|agent|scheduled|channel)[-_]\w+[\s>]"
    r"|\[SYSTEM NOTIFICATION|This session is being continued)"
)
_TAGGED_BLOCKS = r"(?s)(?:\s*<([a-z]+[-_][\w-]+)[^<>]*>.*?</\1>)+"


class Event(NamedTuple):
    """The JSON object that a client sends to a hook, read in the same way whichever client sent it."""

    fields: dict[str, Any]
    named_client: str = ""  # as `--client` says

    @staticmethod
    def read(data: bytes, client: str = "") -> "Event":
        """Parse a hook's input. The event is empty if the input is not a JSON object."""
        try:
            fields = json.loads(data.lstrip(codecs.BOM_UTF8))  # Cursor on Windows sends two marks
        except (ValueError, RecursionError):
            fields = None
        return Event(fields if isinstance(fields, dict) else {}, client if client in CLIENTS else "")

    def _text(self, *keys: str) -> str:
        return next((value for key in keys if isinstance(value := self.fields.get(key), str) and value), "")

    @property
    def name(self) -> str:
        return self._text("hook_event_name", "hookEventName")

    @property
    def kind(self) -> Kind:
        # Gemini CLI sends this before every call to its model, whether or not it then compresses anything.
        if self.name == "PreCompress" and self._text("trigger") == "auto":
            return "other"
        if self.name in _BEFORE_A_TOOL and self.command:
            return "command"
        if self.name == "PreToolUse" and self.client and self.client.takes_bare_context:  # which it takes only after
            return "other"
        return _KINDS.get(self.name, "other")

    @property
    def is_from_cursor(self) -> bool:
        """Tell whether Cursor sent the event. It also runs the hooks that were written for Claude Code."""
        return "cursor_version" in self.fields or self.name[:1].islower()

    @property
    def client_name(self) -> str:
        return "cursor" if self.is_from_cursor else self.named_client

    @property
    def client(self) -> Client | None:
        return CLIENTS.get(self.client_name)

    @property
    def is_heard(self) -> bool:
        """Tell whether the client would pass an answer on to its model."""
        return not self.is_from_cursor or self.name.lower() in _CURSOR_LISTENS

    @property
    def session(self) -> str | None:
        """Return a name for the session, if known. A subagent gets its own, as it has a context of its own."""
        session = self._text("conversation_id", "session_id", "sessionId")
        return f"{session} {self._text('agent_id', 'agentId')}" if session else None

    @property
    def starts_afresh(self) -> bool:
        return self.kind == "compaction" or self._text("source") in ("compact", "clear")

    @property
    def folder(self) -> str | None:
        """Return the event's working folder, or else its workspace: Cursor runs a user's hooks in its own folder."""
        roots = self.fields.get("workspace_roots")
        root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
        return _portable(self._text("cwd") or root) or None

    @property
    def prompt(self) -> str:
        """Return the part of the prompt that a person wrote, if any."""
        text = self._text("prompt")
        if re.match(_MACHINE_MADE, text):
            return ""
        return (text[blocks.end() :] if (blocks := re.match(_TAGGED_BLOCKS, text)) else text).strip()

    @property
    def _input(self) -> dict[str, Any]:
        given = self.fields.get("tool_input")
        return given if isinstance(given, dict) else {"input": given}

    @property
    def command(self) -> str:
        """Return the command line that the tool runs, if it is a shell."""
        if self.name == "beforeShellExecution":
            return self._text("command")
        command = self._input.get("command")
        if not re.search(_SHELL_TOOLS, self._text("tool_name").lower()):
            return ""
        if isinstance(command, list):
            return " ".join("'" + str(word).replace("'", "'\\''") + "'" for word in command)
        return command if isinstance(command, str) else ""

    def failure(self) -> str:
        """Return the ends of the output, if the tool was a shell and its command failed."""
        if not self.command:
            return ""
        only_reads = len(self.command) <= _LONGEST_READ and shell.only_reads(self.command)
        return failures.output_of_failure(self.fields, may_guess=not only_reads)

    @property
    def is_a_write(self) -> bool:
        return bool(re.search("write|edit|replace|create", self._text("tool_name").lower()))

    def paths(self) -> list[str]:
        """Return the files that a tool reads or edits. Codex names them only in its patch, or in a command."""
        given, edits = self._input, self._input.get("replacements")
        is_file_tool = any(word in self._text("tool_name").lower() for word in _FILE_TOOLS)
        places = [given, *(edit for edit in (edits if isinstance(edits, list) else ()) if isinstance(edit, dict))]
        keys = (*_PATH_KEYS, "path") if is_file_tool else _PATH_KEYS  # to a search, `path` is where to start
        paths = [place.get(key) for place in places for key in keys]
        command = given.get("command") or given.get("input")
        for part in command if isinstance(command, list) else [command]:
            if isinstance(part, str) and "*** " in part:
                paths += re.findall(_PATCHED, part)
        named = [_portable(path) for path in paths if isinstance(path, str) and path]
        return list(dict.fromkeys([*named, *self._files_read()]))[:_MOST_PATHS]

    def _files_read(self) -> Iterator[str]:
        """Yield the existing files that a command shows. Claude Code's folder is the one that a `cd` has led to."""
        given = next((each for key in _FOLDER_KEYS if isinstance(each := self._input.get(key), str)), "")
        start = os.path.join(self.folder or "", _portable(given))
        for reading in shell.readings(self.command) if 0 < len(self.command) <= _LONGEST_READ else ():
            word, folder = (os.path.expanduser(_portable(each)) for each in reading)
            candidates = os.path.join(start, folder, word), os.path.join(start, word)
            yield from islice(filter(os.path.isfile, candidates), 1)

    def answer(self, context: str, *, for_user: str = "") -> str:
        """Return the JSON that gives `context` to the client's model and, except in Cursor, `for_user` to the user."""
        if self.is_from_cursor:
            return to_json({"additional_context": context})
        output: dict[str, object] = {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": context}}
        if self.client and self.client.takes_bare_context:
            output["additionalContext"] = context
        return to_json(output | ({"systemMessage": for_user} if for_user else {}))

    def denial(self, reason: str) -> str:
        """Return the JSON that stops a command. There is no answer that allows one: that is the client's to decide."""
        if self.is_from_cursor:
            return to_json({"permission": "deny", "user_message": reason, "agent_message": reason})
        if self.name == "BeforeTool":
            return to_json({"decision": "deny", "reason": reason})
        decision = {"hookEventName": self.name, "permissionDecision": "deny", "permissionDecisionReason": reason}
        return to_json({"hookSpecificOutput": decision})


def _portable(path: str) -> str:
    """Return `path` with forward slashes, which Windows takes too, and a drive as `C:/` however it was written."""
    if "\\" in path and not (os.name == "posix" and os.path.lexists(path)):
        path = path.replace("\\", "/")
    drive, colon, rest = path.removeprefix("/").partition(":/")
    if colon and len(drive) == 1:
        return f"{'' if os.name == 'nt' else '/'}{drive.upper()}:/{rest}"  # never relative, on any system
    return path
