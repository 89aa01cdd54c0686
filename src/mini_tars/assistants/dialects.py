"""How each client speaks to a hook: one record that turns its JSON into an event, and an answer
into its JSON.
"""

import codecs
import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, NamedTuple

from mini_tars.assistants.tool_calls import ToolCall, portable

Json = dict[str, Any]
Stage = Literal["start", "prompt", "before a tool", "after a tool", "compaction", "other"]

# What a client puts in the user's place. Another tagged block, such as the editor's selection, may
# precede real words.
_MACHINE_MADE = (
    r"\s*(?:<(?:task|subagent|teammate|agent|scheduled|channel)[-_]\w+[\s>]"
    r"|\[SYSTEM NOTIFICATION|This session is being continued)"
)
_TAGGED_BLOCKS = r"(?s)(?:\s*<([a-z]+[-_][\w-]+)[^<>]*>.*?</\1>)+"


class Event(NamedTuple):
    """What a client tells a hook, in the same words whichever client it is."""

    name: str  # the client's own
    stage: Stage
    session: str | None = None  # a subagent has its own, as it has a context of its own
    folder: str | None = None
    starts_afresh: bool = False  # the model's context is new
    is_cleared: bool = False
    goes_on: bool = False  # with the same task, after a compaction
    parent: str | None = None  # the session of the main conversation
    is_subagents_start: bool = False
    prompts_take_context: bool = True
    defers_brief: bool = False  # a start whose brief is better given with the first prompt
    hides_subagents: bool = False  # their events look like the main conversation's
    transcript: str = ""  # where it is the only sign of a compaction
    takes_context: bool = True  # the client would pass an answer on to its model
    prompt: str = ""  # the part that a person wrote
    tool: ToolCall = ToolCall({}, None)

    @property
    def is_a_subagents(self) -> bool:
        return self.is_subagents_start or self.session != self.parent


class Answer(NamedTuple):
    """What a hook has to say.

    There is no answer that allows a call: that is the client's to decide.
    """

    context: str = ""  # for the model
    for_user: str = ""
    stop: str = ""  # why the call is denied


class Dialect(NamedTuple):
    stages: Mapping[str, Stage]  # by the event's name
    context: Callable[[str, Answer], Json]  # from the event's name
    denial: Callable[[Event, Answer], list[Json]]  # a line each
    deaf_at: Collection[str] = ()  # the events that take no context
    normalised: Callable[[Json], Json] = dict
    # the sources of a start after which our text is gone
    new_context: Collection[str] = ("compact", "clear")
    defers_brief: bool = False
    hides_subagents: bool = False
    hides_compactions: bool = False

    def event(self, sent: Json) -> Event:
        fields = self.normalised(sent)
        name = name_of(fields)
        stage = self.stages.get(name, "other")
        session = _text(fields, "conversation_id", "session_id", "sessionId")
        parent = _text(fields, "parent_agent_id") or session
        source = _text(fields, "source")
        folder = portable(_text(fields, "cwd")) or None
        return Event(
            name,
            stage,
            session=f"{session} {_text(fields, 'agent_id', 'agentId')}" if session else None,
            folder=folder,
            starts_afresh=stage == "compaction" or source in self.new_context,
            is_cleared=source == "clear",
            goes_on=source == "compact",
            parent=f"{parent} " if parent else None,
            is_subagents_start=name == "SubagentStart",
            prompts_take_context=not any(self.stages[deaf] == "prompt" for deaf in self.deaf_at),
            defers_brief=self.defers_brief and stage == "start",
            hides_subagents=self.hides_subagents,
            transcript=_text(fields, "transcript_path") if self.hides_compactions else "",
            takes_context=name not in self.deaf_at,
            prompt=_typed_part(_text(fields, "prompt", "initial_prompt")),
            tool=ToolCall(fields, folder),
        )

    def lines_of(self, answer: Answer, event: Event) -> list[Json]:
        if answer.stop:
            return self.denial(event, answer)
        return [self.context(event.name, answer)] if answer.context else []


def parsed(data: bytes) -> Json:
    """Parse a hook's input. What is not a JSON object gives an empty one."""
    try:
        fields = json.loads(data.lstrip(codecs.BOM_UTF8))  # Cursor on Windows sends two marks
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def name_of(fields: Json) -> str:
    return _text(fields, "hook_event_name", "hookEventName")


def client_that_sent(fields: Json) -> str | None:
    """Return the client, where the event itself shows it.

    Cursor also runs hooks that were written for Claude Code.
    """
    is_cursors = (
        "cursor_version" in fields or name_of(fields) in CURSOR.stages.keys() - CLAUDE.stages.keys()
    )
    return "cursor" if is_cursors else None


def of_unnamed_client(fields: Json) -> Dialect:
    return CLAUDE if name_of(fields) in CLAUDE.stages else GEMINI


def _text(fields: Json, *keys: str) -> str:
    values = (fields.get(key) for key in keys)
    return next((value for value in values if isinstance(value, str) and value), "")


def _typed_part(prompt: str) -> str:
    if re.match(_MACHINE_MADE, prompt):
        return ""
    blocks = re.match(_TAGGED_BLOCKS, prompt)
    return prompt[blocks.end() if blocks else 0 :].strip()


# Claude Code, whose form Codex shares


def _claudes_context(name: str, answer: Answer) -> Json:
    output: Json = {
        "hookSpecificOutput": {"hookEventName": name, "additionalContext": answer.context}
    }
    if answer.for_user:
        output["systemMessage"] = answer.for_user
    return output


def _claudes_denial(event: Event, answer: Answer) -> list[Json]:
    decision = {
        "hookEventName": event.name,
        "permissionDecision": "deny",
        "permissionDecisionReason": answer.stop,
    }
    return [{"hookSpecificOutput": decision, "systemMessage": answer.for_user}]


CLAUDE = Dialect(
    {
        "SessionStart": "start",
        "SubagentStart": "start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before a tool",
        "PostToolUse": "after a tool",
        "PostToolUseFailure": "after a tool",
        "PreCompact": "compaction",
        "PostCompact": "compaction",
    },
    _claudes_context,
    _claudes_denial,
)

# Copilot CLI and VS Code


def _copilots_context(name: str, answer: Answer) -> Json:
    return _claudes_context(name, answer) | {"additionalContext": answer.context}


def _copilots_denial(event: Event, answer: Answer) -> list[Json]:
    """Tell the user in a line of its own.

    VS Code's older engine, known by its tools' names, reads only one line.
    """
    is_the_older_engine = "_" in event.tool.name
    progress = [] if is_the_older_engine else [{"type": "progress", "message": answer.for_user}]
    return [*progress, *_claudes_denial(event, answer)]


def _copilots_fields(sent: Json) -> Json:
    """Name a subagent's start, which comes with no name, and give it the session that its later
    events have.
    """
    agent = _text(sent, "agent_id")
    if not agent:
        return sent
    return sent | {"hook_event_name": name_of(sent) or "SubagentStart", "session_id": agent}


COPILOT = CLAUDE._replace(
    context=_copilots_context,
    denial=_copilots_denial,
    deaf_at=["PreToolUse"],
    normalised=_copilots_fields,
    new_context=("compact", "clear", "resume"),
)

# Gemini CLI


def _geminis_fields(sent: Json) -> Json:
    """Drop the event that it sends before every call to its model, whether or not it then
    compresses anything.
    """
    is_routine = name_of(sent) == "PreCompress" and sent.get("trigger") == "auto"
    return {} if is_routine else sent


GEMINI = Dialect(
    {
        **CLAUDE.stages,
        "BeforeAgent": "prompt",
        "BeforeTool": "before a tool",
        "AfterTool": "after a tool",
        "PreCompress": "compaction",
    },
    _claudes_context,
    lambda _event, answer: [
        {"decision": "deny", "reason": answer.stop, "systemMessage": answer.for_user}
    ],
    deaf_at=["BeforeTool"],
    normalised=_geminis_fields,
    new_context=("compact", "clear", "resume"),
    defers_brief=True,  # it puts a start's text before the first prompt, and drops both at a resume
    hides_subagents=True,
    hides_compactions=True,
)

# Cursor


def _cursors_fields(sent: Json) -> Json:
    """Add the workspace as the folder, since it runs a user's hooks in its own; and a command as a
    tool call.
    """
    fields = dict(sent)
    roots = sent.get("workspace_roots")
    if not sent.get("cwd") and isinstance(roots, list) and roots:
        fields["cwd"] = roots[0]
    if name_of(sent) == "beforeShellExecution":
        fields |= {"tool_name": "Shell", "tool_input": {"command": sent.get("command")}}
    if "error_message" in sent:
        fields["error"] = sent["error_message"]
    return fields


CURSOR = Dialect(
    {
        **CLAUDE.stages,
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "beforeShellExecution": "before a tool",
        "preToolUse": "before a tool",
        "postToolUse": "after a tool",
        "postToolUseFailure": "after a tool",
        "preCompact": "compaction",
    },
    lambda _name, answer: {"additional_context": answer.context},
    lambda _event, answer: [
        {"permission": "deny", "user_message": answer.for_user, "agent_message": answer.stop}
    ],
    deaf_at=[
        *(CLAUDE.stages.keys() - {"SessionStart", "PostToolUse"}),
        *("beforeSubmitPrompt", "beforeShellExecution", "preToolUse"),
    ],
    normalised=_cursors_fields,
)
