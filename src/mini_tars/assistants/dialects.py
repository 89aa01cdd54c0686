"""How each client speaks to a hook: its JSON as an event, and an answer as its JSON."""

import codecs
import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, NamedTuple

from mini_tars.assistants.tool_calls import ToolCall, portable

Json = dict[str, Any]
Stage = Literal["start", "prompt", "before a tool", "after a tool", "compaction", "other"]

# What a client puts in the user's place.
_MACHINE_MADE = r"""(?x)
    \s*
    (?: < (?:task|subagent|teammate|agent|scheduled|channel) [-_] \w+ [\s>]
      | \[SYSTEM[ ]NOTIFICATION
      | This[ ]session[ ]is[ ]being[ ]continued
    )
"""
# Any other tagged block, such as the editor's selection, may precede real words.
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
    def is_from_subagent(self) -> bool:
        return self.is_subagents_start or self.session != self.parent


class Answer(NamedTuple):
    """What a hook has to say.

    There is no answer that allows a call: that is the client's to decide.
    """

    context: str = ""  # for the model
    for_user: str = ""
    stop: str = ""  # why the call is denied


class Dialect(NamedTuple):
    """One client's names for events, and the shapes of its input and output."""

    stages: Mapping[str, Stage]  # by the event's name
    context: Callable[[Event, Answer], Json]
    denial: Callable[[Event, Answer], list[Json]]  # a line each
    deaf_at: Collection[str] = ()  # the events that take no context
    normalised: Callable[[Json], Json] = dict  # gives what it sent the usual fields
    # The sources of a start after which our text is gone.
    new_context: Collection[str] = ("compact", "clear")
    defers_brief: bool = False
    hides_subagents: bool = False
    hides_compactions: bool = False

    def event(self, sent: Json) -> Event:
        """Read what the client sent."""
        fields = self.normalised(sent)
        name = _event_name(fields)
        stage = self.stages.get(name, "other")
        session = _first_text(fields, "conversation_id", "session_id", "sessionId")
        agent = _first_text(fields, "agent_id", "agentId")
        parent = _first_text(fields, "parent_agent_id") or session
        source = _first_text(fields, "source")
        folder = portable(_first_text(fields, "cwd")) or None
        is_deaf_at_prompts = any(self.stages[deaf] == "prompt" for deaf in self.deaf_at)
        return Event(
            name,
            stage,
            session=f"{session} {agent}" if session else None,
            folder=folder,
            starts_afresh=stage == "compaction" or source in self.new_context,
            is_cleared=source == "clear",
            goes_on=source == "compact",
            parent=f"{parent} " if parent else None,  # as a session with no agent is named
            is_subagents_start=name == "SubagentStart",
            prompts_take_context=not is_deaf_at_prompts,
            defers_brief=self.defers_brief and stage == "start",
            hides_subagents=self.hides_subagents,
            transcript=_first_text(fields, "transcript_path") if self.hides_compactions else "",
            takes_context=name not in self.deaf_at,
            prompt=_typed_part(_first_text(fields, "prompt", "initial_prompt")),
            tool=ToolCall(fields, folder),
        )

    def lines_of(self, answer: Answer, event: Event) -> list[Json]:
        """Return the objects to print for an answer, one on each line."""
        if answer.stop:
            return self.denial(event, answer)
        if answer.context:
            return [self.context(event, answer)]
        return []


def parsed(data: bytes) -> Json:
    """Parse a hook's input. What is not a JSON object gives an empty one."""
    try:
        fields = json.loads(data.lstrip(codecs.BOM_UTF8))  # Cursor on Windows sends two marks
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def client_that_sent(fields: Json) -> str | None:
    """Return the client, where the event itself shows it.

    Cursor also runs hooks that were written for Claude Code.
    """
    cursors_own_events = CURSOR.stages.keys() - CLAUDE.stages.keys()
    if "cursor_version" in fields or _event_name(fields) in cursors_own_events:
        return "cursor"
    return None


def of_unnamed_client(fields: Json) -> Dialect:
    """Guess the dialect from the event's name."""
    return CLAUDE if _event_name(fields) in CLAUDE.stages else GEMINI


def _event_name(fields: Json) -> str:
    return _first_text(fields, "hook_event_name", "hookEventName")


def _first_text(fields: Json, *keys: str) -> str:
    """Return the text under the first of these keys that has some, or ""."""
    for key in keys:
        value = fields.get(key)
        if isinstance(value, str) and value:
            return value
    return ""


def _typed_part(prompt: str) -> str:
    if re.match(_MACHINE_MADE, prompt):
        return ""
    blocks = re.match(_TAGGED_BLOCKS, prompt)
    if blocks:
        prompt = prompt[blocks.end() :]
    return prompt.strip()


# Claude Code, whose form Codex shares


def _claudes_context(event: Event, answer: Answer) -> Json:
    context = {"hookEventName": event.name, "additionalContext": answer.context}
    output: Json = {"hookSpecificOutput": context}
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
    stages={
        "SessionStart": "start",
        "SubagentStart": "start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before a tool",
        "PostToolUse": "after a tool",
        "PostToolUseFailure": "after a tool",
        "PreCompact": "compaction",
        "PostCompact": "compaction",
    },
    context=_claudes_context,
    denial=_claudes_denial,
)

# Copilot CLI and VS Code


def _copilots_context(event: Event, answer: Answer) -> Json:
    return _claudes_context(event, answer) | {"additionalContext": answer.context}


def _copilots_denial(event: Event, answer: Answer) -> list[Json]:
    """Deny a call, and tell the user in a line of its own.

    VS Code's older engine, known by its tools' names, reads only one line.
    """
    denial = _claudes_denial(event, answer)
    is_the_older_engine = "_" in event.tool.name
    if is_the_older_engine:
        return denial
    return [{"type": "progress", "message": answer.for_user}, *denial]


def _copilots_fields(sent: Json) -> Json:
    """Name a subagent's start, which comes unnamed, and give it the session of its later events."""
    agent = _first_text(sent, "agent_id")
    if not agent:
        return sent
    name = _event_name(sent) or "SubagentStart"
    return sent | {"hook_event_name": name, "session_id": agent}


COPILOT = Dialect(
    stages=CLAUDE.stages,
    context=_copilots_context,
    denial=_copilots_denial,
    deaf_at=["PreToolUse"],
    normalised=_copilots_fields,
    new_context=("compact", "clear", "resume"),
)

# Gemini CLI


def _geminis_denial(_event: Event, answer: Answer) -> list[Json]:
    return [{"decision": "deny", "reason": answer.stop, "systemMessage": answer.for_user}]


def _geminis_fields(sent: Json) -> Json:
    """Drop the event that comes before every call to its model, whether or not it compresses."""
    is_routine = _event_name(sent) == "PreCompress" and sent.get("trigger") == "auto"
    return {} if is_routine else sent


GEMINI = Dialect(
    stages={
        **CLAUDE.stages,
        "BeforeAgent": "prompt",
        "BeforeTool": "before a tool",
        "AfterTool": "after a tool",
        "PreCompress": "compaction",
    },
    context=_claudes_context,
    denial=_geminis_denial,
    deaf_at=["BeforeTool"],
    normalised=_geminis_fields,
    new_context=("compact", "clear", "resume"),
    defers_brief=True,  # it puts a start's text before the first prompt, and drops both at a resume
    hides_subagents=True,
    hides_compactions=True,
)

# Cursor


def _cursors_context(_event: Event, answer: Answer) -> Json:
    return {"additional_context": answer.context}


def _cursors_denial(_event: Event, answer: Answer) -> list[Json]:
    return [{"permission": "deny", "user_message": answer.for_user, "agent_message": answer.stop}]


def _cursors_fields(sent: Json) -> Json:
    """Add the workspace as the folder, and a shell's command as a tool call.

    Cursor runs a user's hooks in its own folder, and not in the workspace.
    """
    fields = dict(sent)
    roots = sent.get("workspace_roots")
    if not sent.get("cwd") and isinstance(roots, list) and roots:
        fields["cwd"] = roots[0]
    if _event_name(sent) == "beforeShellExecution":
        fields["tool_name"] = "Shell"
        fields["tool_input"] = {"command": sent.get("command")}
    if "error_message" in sent:
        fields["error"] = sent["error_message"]
    return fields


CURSOR = Dialect(
    stages={
        **CLAUDE.stages,
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "beforeShellExecution": "before a tool",
        "preToolUse": "before a tool",
        "postToolUse": "after a tool",
        "postToolUseFailure": "after a tool",
        "preCompact": "compaction",
    },
    context=_cursors_context,
    denial=_cursors_denial,
    deaf_at=[
        *(CLAUDE.stages.keys() - {"SessionStart", "PostToolUse"}),
        "beforeSubmitPrompt",
        "beforeShellExecution",
        "preToolUse",
    ],
    normalised=_cursors_fields,
)
