"""What a client's event says of a tool call: the command that it runs, and the files that it reads
or edits.
"""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any

from mini_tars.assistants import failures
from mini_tars.assistants.commands import effects
from mini_tars.assistants.commands.runs import Run, joined, runs_in
from mini_tars.common import environment
from mini_tars.common.text import ends, to_json

_PATH_KEYS = ("file_path", "filePath", "absolute_path", "notebook_path", "target_file")
_FILE_TOOLS = "read|edit|write|view|create|replace|delete"
_WRITING_TOOLS = "write|edit|replace|create|patch|delete"
_SHELL_TOOLS = "bash|shell|pwsh|terminal|exec_command"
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
_DELEGATING_TOOLS = r"task|agent|invoke_agent|.*spawn_agent"
_OUR_TOOLS = r"mini.tars.*(?:remember|forget|search|list_recent)$"
ENDS = 3_000  # characters read from each end of an edit or a file
_ID_KEYS = ("tool_use_id", "toolUseId", "tool_call_id", "toolCallId")
_MOST_PATHS = 50
_LONGEST_READ = 20_000  # characters of a command in which files are looked for
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$"


class ToolCall:
    """One call, in any client's words. Each part is worked out when it is first asked for."""

    def __init__(self, fields: Mapping[str, Any], folder: str | None) -> None:
        self._fields, self._folder = fields, folder
        self.name = str(fields.get("tool_name") or "").lower()
        given = fields.get("tool_input")
        self._input: dict[str, Any] = given if isinstance(given, dict) else {"input": given}

    @cached_property
    def command(self) -> str:
        """The command line that the tool runs, if it is a shell."""
        command = self._input.get("command")
        if not re.search(_SHELL_TOOLS, self.name):
            return ""
        if isinstance(command, list):
            return shlex.join(map(str, command))
        return command if isinstance(command, str) else ""

    @cached_property
    def runs(self) -> list[Run]:
        is_powershell = re.search("powershell|pwsh", self.name)
        return (
            runs_in(self.command, "powershell" if is_powershell else "bash") if self.command else []
        )

    @property
    def start(self) -> str:
        """The folder that the command starts in.

        Claude Code's is the one that an earlier `cd` has led to.
        """
        folders = [
            self._input[key] for key in _FOLDER_KEYS if isinstance(self._input.get(key), str)
        ]
        return environment.located(
            os.path.join(self._folder or "", portable(folders[0]) if folders else "")
        )

    def located(self, path: str) -> str:
        """Return a path of the command line as one that this process can use."""
        return os.path.join(self.start, environment.with_home(portable(path)))

    @property
    def id(self) -> str:
        """The client's name for this call, or ""."""
        return str(next(filter(None, map(self._fields.get, _ID_KEYS)), ""))

    @cached_property
    def failed_output(self) -> str:
        """The ends of the output, if a shell's command failed.

        A slow one's may come through a tool of its own.
        """
        if not re.search(_SHELL_TOOLS, self.name):
            return ""
        only_reads = len(self.command) <= _LONGEST_READ and effects.only_show(self.runs)
        may_hide_status = not self.command or bool(re.search(r"[|;\n]", self.command))
        return failures.output_of_failure(
            self._fields, may_guess=not only_reads, trusts_status=not may_hide_status
        )

    @property
    def is_an_edit(self) -> bool:
        return (
            bool(re.search(_WRITING_TOOLS, self.name) or self._patched) and not self._is_a_servers
        )

    @property
    def _is_a_servers(self) -> bool:
        """Tell whether the tool is one of ours, whose paths are a vault's and whose text is no
        file's.
        """
        return bool(re.search("mini.tars", self.name))

    @cached_property
    def paths(self) -> list[str]:
        """The files that the tool reads or edits, or that its command shows."""
        return list(dict.fromkeys([*self.named_paths, *self._files_shown()]))[:_MOST_PATHS]

    @cached_property
    def named_paths(self) -> list[str]:
        """The files in the tool's arguments. Codex names them only in its patch."""
        is_file_tool = re.search(_FILE_TOOLS, self.name)
        # to a search, `path` is where to start
        keys = (*_PATH_KEYS, "path") if is_file_tool else _PATH_KEYS
        given = [part.get(key) for part in self._parts for key in keys]
        return [
            portable(path) for path in (*given, *self._patched) if isinstance(path, str) and path
        ]

    @property
    def _parts(self) -> list[dict[str, Any]]:
        """The tool's input, and each of the edits that it may list."""
        listed = self._input.get("replacements") or self._input.get("edits")
        edits = listed if isinstance(listed, list) else []
        return [self._input, *(edit for edit in edits if isinstance(edit, dict))]

    @cached_property
    def _patches(self) -> list[str]:
        given = self._input.get("command") or self._input.get("input") or self._input.get("patch")
        parts = given if isinstance(given, list) else [given]
        # it only quotes a patch
        if self.command and not re.search("apply_?patch", self.command[:_LONGEST_READ]):
            return []
        return [part for part in parts if isinstance(part, str) and re.search(_PATCHED, part)]

    @property
    def _patched(self) -> list[str]:
        return [path for patch in self._patches for path in re.findall(_PATCHED, patch)]

    @property
    def new_text(self) -> str:
        """What an edit adds."""
        given = [part.get(key) for part in self._parts for key in _NEW_TEXT_KEYS]
        added = [line for patch in self._patches for line in re.findall(r"(?m)^\+(.*)", patch)]
        return ends("\n".join(text for text in (*given, *added) if isinstance(text, str)), ENDS)

    @property
    def result(self) -> str:
        """The text that the tool gave back, where the client passes that on."""
        return ends(_text_in(failures.response_in(self._fields)), ENDS)

    @property
    def delegated_task(self) -> str:
        """The task that the tool hands to a subagent, if it does."""
        task = self._input.get("prompt") or self._input.get("message")
        return task if re.fullmatch(_DELEGATING_TOOLS, self.name) and isinstance(task, str) else ""

    @property
    def is_ours(self) -> bool:
        """Tell whether it is one of the four fact tools."""
        return bool(re.search(_OUR_TOOLS, self.name)) and "vault" not in self.name

    @property
    def is_a_save(self) -> bool:
        return self.is_ours and self.name.endswith("remember")

    @property
    def fact_ids(self) -> list[int]:
        """The ids in the reply of one of our tools, in order."""
        reply = to_json(failures.response_in(self._fields))
        return list(map(int, re.findall(r'"(?:id|superseded)\\*": ?(\d{1,18})\b', reply)))

    def _files_shown(self) -> Iterator[str]:
        """Yield the existing files that a command shows.

        The client may already have followed the line's `cd`.
        """
        if len(self.command) > _LONGEST_READ:
            return
        for run in self.runs:
            for word in effects.shown_by(run):
                candidates = map(self.located, filter(None, (joined(run.folder, word), word)))
                yield from islice(filter(os.path.isfile, candidates), 1)


def _text_in(response: object) -> str:
    if isinstance(response, dict):
        return next(filter(None, (_text_in(response.get(key)) for key in _RESULT_KEYS)), "")
    return response if isinstance(response, str) else ""


def portable(path: str) -> str:
    """Return `path` with forward slashes, which Windows takes too, and a drive as `C:/` however it
    was written.
    """
    if "\\" in path and not (os.name == "posix" and os.path.lexists(path)):
        path = path.replace("\\", "/")
    drive, colon, rest = path.removeprefix("/").partition(":/")
    if colon and len(drive) == 1:
        # never relative, on any system
        return f"{'' if os.name == 'nt' else '/'}{drive.upper()}:/{rest}"
    return path
