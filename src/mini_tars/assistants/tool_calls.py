"""What a client's event says of a tool call: its command, and the files that it reads or edits."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from mini_tars.assistants import failures
from mini_tars.assistants.commands import effects
from mini_tars.assistants.commands.runs import Run, joined, runs_in
from mini_tars.common import environment
from mini_tars.common.text import head_and_tail, to_json

ENDS = 3_000  # characters read from each end of an edit or a file
_LONGEST_READ = 20_000  # characters of a command in which files are looked for
_MOST_PATHS = 50

# Patterns for the names of tools, in lower case.
_FILE_TOOLS = "read|edit|write|view|create|replace|delete"
_WRITING_TOOLS = "write|edit|replace|create|patch|delete"
_SHELL_TOOLS = "bash|shell|pwsh|terminal|exec_command"
_POWERSHELL_TOOLS = "powershell|pwsh"
_DELEGATING_TOOLS = "task|agent|invoke_agent|.*spawn_agent"
_OUR_TOOLS = "mini.tars"
_FACT_TOOLS = "mini.tars.*(?:remember|forget|search|list_recent)$"

# The clients' names for the same thing.
_ID_KEYS = ("tool_use_id", "toolUseId", "tool_call_id", "toolCallId")
_PATH_KEYS = ("file_path", "filePath", "absolute_path", "notebook_path", "target_file")
_FOLDER_KEYS = ("workdir", "dir_path", "working_directory")
_NEW_TEXT_KEYS = (
    "new_string",
    "newString",
    "new_str",
    "new_source",
    "content",
    "contents",
    "file_text",
    "code_edit",
)
_RESULT_KEYS = ("file", "content", "llmContent", "text_result_for_llm", "stdout", "output", "text")

_PATH_IN_PATCH = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$"
_ADDED_IN_PATCH = r"(?m)^\+(.*)"
_ID_IN_REPLY = r'"(?:id|superseded)\\*": ?(\d{1,18})\b'  # the reply may be JSON inside a string


class ToolCall:
    """One call, in any client's words. Each part is worked out when it is first asked for."""

    def __init__(self, fields: Mapping[str, Any], folder: str | None) -> None:
        self.name = str(fields.get("tool_name") or "").lower()
        self._fields = fields
        self._folder = folder
        given = fields.get("tool_input")
        self._input: dict[str, Any] = given if isinstance(given, dict) else {"input": given}

    @property
    def id(self) -> str:
        """The client's name for this call, or ""."""
        for key in _ID_KEYS:
            if self._fields.get(key):
                return str(self._fields[key])
        return ""

    @property
    def result(self) -> str:
        """The text that the tool gave back, where the client passes that on."""
        response = failures.response_in(self._fields)
        return head_and_tail(_text_in(response), ENDS)

    @property
    def delegated_task(self) -> str:
        """The task that the tool hands to a subagent, if it does."""
        if not re.fullmatch(_DELEGATING_TOOLS, self.name):
            return ""
        task = self._input.get("prompt") or self._input.get("message")
        return task if isinstance(task, str) else ""

    # A shell

    @cached_property
    def command(self) -> str:
        """The command line that the tool runs, if it is a shell."""
        if not re.search(_SHELL_TOOLS, self.name):
            return ""
        command = self._input.get("command")
        if isinstance(command, list):
            return shlex.join(str(word) for word in command)
        return command if isinstance(command, str) else ""

    @cached_property
    def runs(self) -> list[Run]:
        """The programs that the command runs."""
        if not self.command:
            return []
        is_powershell = re.search(_POWERSHELL_TOOLS, self.name)
        return runs_in(self.command, "powershell" if is_powershell else "bash")

    @property
    def start(self) -> str:
        """The folder that the command starts in.

        Claude Code's is the one that an earlier `cd` has led to.
        """
        folders = _texts_under(_FOLDER_KEYS, [self._input])
        given = portable(folders[0]) if folders else ""
        return environment.located(os.path.join(self._folder or "", given))

    def located(self, path: str) -> str:
        """Return a path of the command line as one that this process can use."""
        return os.path.join(self.start, environment.with_home(portable(path)))

    @cached_property
    def failed_output(self) -> str:
        """The ends of the output, if a shell's command failed.

        A slow one's may come through a tool of its own.
        """
        if not re.search(_SHELL_TOOLS, self.name):
            return ""
        only_reads = len(self.command) <= _LONGEST_READ and effects.only_show(self.runs)
        may_hide_status = not self.command or re.search(r"[|;\n]", self.command)
        return failures.output_of_failure(
            self._fields, may_guess=not only_reads, trusts_status=not may_hide_status
        )

    # Files

    @property
    def is_an_edit(self) -> bool:
        """Whether the tool changes files.

        None of ours counts: their paths are a vault's, and their text is no file's.
        """
        if re.search(_OUR_TOOLS, self.name):
            return False
        return bool(re.search(_WRITING_TOOLS, self.name) or self._patches)

    @cached_property
    def paths(self) -> list[str]:
        """The files that the tool reads or edits, or that its command shows."""
        paths = [*self.named_paths, *self._files_shown()]
        return list(dict.fromkeys(paths))[:_MOST_PATHS]

    @cached_property
    def named_paths(self) -> list[str]:
        """The files in the tool's arguments. Codex names them only in its patch."""
        keys = list(_PATH_KEYS)
        if re.search(_FILE_TOOLS, self.name):  # to a search, `path` is where to start
            keys.append("path")
        paths = _texts_under(keys, self._input_and_edits)
        for patch in self._patches:
            paths += re.findall(_PATH_IN_PATCH, patch)
        return [portable(path) for path in paths if path]

    @property
    def new_text(self) -> str:
        """What an edit adds."""
        texts = _texts_under(_NEW_TEXT_KEYS, self._input_and_edits)
        for patch in self._patches:
            texts += re.findall(_ADDED_IN_PATCH, patch)
        return head_and_tail("\n".join(texts), ENDS)

    @property
    def _input_and_edits(self) -> list[dict[str, Any]]:
        """The tool's input, and each of the edits that it may list."""
        tables = [self._input]
        edits = self._input.get("replacements") or self._input.get("edits")
        if isinstance(edits, list):
            tables += [edit for edit in edits if isinstance(edit, dict)]
        return tables

    @cached_property
    def _patches(self) -> list[str]:
        """The patches that the tool applies. Any other command may only quote one."""
        if self.command and not re.search("apply_?patch", self.command[:_LONGEST_READ]):
            return []
        given = self._input.get("command") or self._input.get("input") or self._input.get("patch")
        parts = given if isinstance(given, list) else [given]
        return [part for part in parts if isinstance(part, str) and re.search(_PATH_IN_PATCH, part)]

    def _files_shown(self) -> Iterator[str]:
        """Yield the existing files that a command shows."""
        if len(self.command) > _LONGEST_READ:
            return
        for run in self.runs:
            for word in effects.shown_by(run):
                # The client may already have followed the line's `cd`.
                file = self._file_at(joined(run.folder, word)) or self._file_at(word)
                if file:
                    yield file

    def _file_at(self, path: str) -> str | None:
        if not path:
            return None
        file = self.located(path)
        return file if os.path.isfile(file) else None

    # Our own tools

    @property
    def is_a_fact_tool(self) -> bool:
        """Whether it is one of our four tools for facts."""
        return bool(re.search(_FACT_TOOLS, self.name)) and "vault" not in self.name

    @property
    def is_a_save(self) -> bool:
        return self.is_a_fact_tool and self.name.endswith("remember")

    @property
    def fact_ids(self) -> list[int]:
        """The ids in the reply of one of our tools, in order."""
        reply = to_json(failures.response_in(self._fields))
        return [int(digits) for digits in re.findall(_ID_IN_REPLY, reply)]


def _texts_under(keys: Sequence[str], tables: list[dict[str, Any]]) -> list[str]:
    """Return the values under these keys that are text, table by table."""
    texts = []
    for table in tables:
        texts += [table[key] for key in keys if isinstance(table.get(key), str)]
    return texts


def _text_in(response: object) -> str:
    """Return the first text in a tool's response, however deep it lies."""
    if isinstance(response, str):
        return response
    if isinstance(response, dict):
        for key in _RESULT_KEYS:
            text = _text_in(response.get(key))
            if text:
                return text
    return ""


def portable(path: str) -> str:
    """Return `path` with forward slashes, which Windows takes too, and with any drive as `C:/`."""
    if "\\" in path:
        is_a_real_name = os.name == "posix" and os.path.lexists(path)
        if not is_a_real_name:
            path = path.replace("\\", "/")
    drive, colon, rest = path.removeprefix("/").partition(":/")
    if not colon or len(drive) != 1:
        return path
    on_drive = f"{drive.upper()}:/{rest}"
    return on_drive if os.name == "nt" else f"/{on_drive}"  # never relative, on any system
