"""What reaches the model in a session, through the hook itself: the brief, offers, and stopped commands."""

import json
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

from evals import sets
from evals.offers import Measures, tally
from mini_tars.assistants import answering
from mini_tars.opening import Memory
from mini_tars.service import Service
from mini_tars.store import Store

FIELDTEAMS = sets.DATA / "fieldteams.json"
REAL_PROMPTS = sets.SHARED / "evals" / "real-prompts.json"


class Project:
    """A collection's facts in a database, each saved as its `call` says, and the hook that serves them."""

    def __init__(self, collection: sets.Json, folder: Path) -> None:
        name, self._folder = collection["name"].rpartition("/")[2], folder
        self._words = ["--db", str(folder / "memory.db"), "--project", name, "--lang", "en"]
        self._labels: dict[int, set[object]] = {}
        self.longest = 0  # of the offers so far
        with Store(folder / "memory.db") as store, store.writing():
            service = Service(store, default_project=name)
            for fact in collection["facts"]:
                arguments = {"text": fact["text"], "date": fact.get("date")} | fact.get("call", {})
                arguments |= {"avoid": fact.get("avoid")}
                self._labels.setdefault(service.remember(**arguments), set()).add(fact["id"])
        self.memory = Memory(folder / "memory.db")

    def shown(self, event: str, session: object, **fields: object) -> set[object]:
        """Send an event to the hook, and return the set's own ids of the facts in its answer."""
        sent = {"hook_event_name": event, "session_id": str(session), "cwd": str(self._folder), **fields}
        answer = answering.answer_from(self.memory, answering.Request(self._words, json.dumps(sent).encode()))
        assert answer is not None and b"systemMessage" not in answer, answer
        output = json.loads(answer)["hookSpecificOutput"] if answer else {}
        text = output.get("additionalContext") or output.get("permissionDecisionReason") or ""
        self.longest = max(self.longest, len(text) * (event != "SessionStart"))
        return {label for found in re.findall(r"(?m)^#(\d+) ", text) for label in self._labels[int(found)]}


@contextmanager
def _project(collection: sets.Json) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as folder, mock.patch("mini_tars.common.folders.cache", lambda: Path(folder)):
        project = Project(collection, Path(os.path.realpath(folder)))
        with closing(project.memory):
            yield project


def fieldteams() -> Measures:
    """Each prompt is the first of a session: once after the brief, and once with none."""
    in_context, recalled, silent = [], [], []
    for collection in sets.read(FIELDTEAMS)["collections"]:
        with _project(collection) as project:
            for number, case in enumerate(collection["prompts"]):
                prompt, gold = case["prompt"], set(case["gold"])
                alone = project.shown("UserPromptSubmit", f"alone {number}", prompt=prompt)
                if gold:
                    brief = project.shown("SessionStart", number)
                    in_context.append(bool(gold & (brief | project.shown("UserPromptSubmit", number, prompt=prompt))))
                    recalled.append(bool(gold & alone))
                else:
                    silent.append(not alone)
    return {
        "In context: the needed fact is in the brief or the prompt's offers (`fieldteams`)": tally(in_context),
        "The prompt hook alone on `fieldteams`: recalled": tally(recalled),
        "The prompt hook alone on `fieldteams`: silent": tally(silent),
    }


def commands() -> Measures:
    """Each command, and each failed command's output, is the first of a session."""
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for collection in sets.read(FIELDTEAMS)["collections"]:
        with _project(collection) as project:
            for number, case in enumerate(collection["commands"]):
                shown = project.shown("PreToolUse", number, tool_name="Bash", tool_input={"command": case["command"]})
                is_right = bool(shown.intersection(case["gold"]))
                outcomes["Wrong commands stopped" if case["gold"] else "Harmless commands stopped"].append(
                    is_right if case["gold"] else bool(shown)
                )
            for number, case in enumerate(collection["errors"]):
                tool = {"tool_name": "Bash", "tool_input": {"command": "make"}}
                for name, event, result in (
                    ("Errors", "PostToolUseFailure", {"error": f"Exit code 1\n{case['output']}"}),
                    ("Errors with no exit code", "PostToolUse", {"tool_response": case["output"]}),
                ):
                    shown = project.shown(event, f"{name} {number}", **tool, **result)
                    is_right = bool(shown.intersection(case["gold"])) if case["gold"] else not shown
                    outcomes[f"{name}: {'recalled' if case['gold'] else 'silent'}"].append(is_right)
    return {f"{name} (`fieldteams`)": tally(outcomes[name]) for name in sorted(outcomes)}


def real_prompts(*, in_sessions: bool = True) -> tuple[Measures, int]:
    """Return the measures and the longest offer. The prompts go in order with no brief, in sessions or each alone."""
    silent, right, longest = [], [], 0
    for collection in sets.read(REAL_PROMPTS)["collections"]:
        with _project(collection) as project:
            for number, case in enumerate(collection["prompts"]):
                session = case["session"] if in_sessions else number
                offered = project.shown("UserPromptSubmit", session, prompt=case["prompt"])
                right += [label in case["gold"] for label in offered]
                silent += [] if case["gold"] else [not offered]
            longest = max(longest, project.longest)
    name = "`real-prompts`" if in_sessions else "`real-prompts`, each in a new session"
    return {f"{name}: silent where no rule applies": tally(silent), f"{name}: right offers": tally(right)}, longest
