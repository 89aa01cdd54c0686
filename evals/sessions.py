"""What reaches the model in a session, through the hook itself: the brief, offers, and stopped commands."""

import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest import mock

from evals import sets
from evals.offers import Measures, tally
from mini_tars.assistants import answering
from mini_tars.config import Settings
from mini_tars.fields import MAX_TEXT
from mini_tars.opening import Memory, opened

FIELDTEAMS = sets.DATA / "fieldteams.json"
LESSONS = sets.SHARED / "evals" / "lessons.json"
REAL_PROMPTS = sets.SHARED / "evals" / "real-prompts.json"


class Project:
    """A collection's facts in a database, each saved as its `call` says, and the hook that serves them."""

    def __init__(self, collection: sets.Json, folder: Path) -> None:
        name, self._folder = collection["name"].rpartition("/")[2], folder
        self._words = ["--db", str(folder / "memory.db"), "--project", name, "--lang", "en"]
        self._labels: dict[int, set[object]] = {}
        self.longest = 0  # of the offers so far
        self.characters = 0  # of all the answers so far
        settings = Settings.read({"db": str(folder / "memory.db")})
        with opened(settings, "write", name, create=True, folder=folder, adopt=True) as service:
            for fact in collection["facts"]:
                arguments = {"text": fact["text"][:MAX_TEXT], "date": fact.get("date"), "files": fact.get("files")}
                arguments |= fact.get("call", {})
                arguments |= {"avoid": fact.get("avoid")}
                self._labels.setdefault(service.remember(**arguments), set()).add(fact["id"])
        self.memory = Memory(folder / "memory.db")

    def shown(self, event: str, session: object, **fields: object) -> set[object]:
        """Send an event to the hook, and return the set's own ids of the facts in its answer."""
        sent = {"hook_event_name": event, "session_id": str(session), "cwd": str(self._folder), **fields}
        answer = answering.answer_from(self.memory, answering.Request(self._words, json.dumps(sent).encode()))
        assert answer is not None and b"mini-tars doctor" not in answer, answer  # it tells of a failure
        output = json.loads(answer)["hookSpecificOutput"] if answer else {}
        text = output.get("additionalContext") or output.get("permissionDecisionReason") or ""
        self.longest = max(self.longest, len(text) * (event != "SessionStart"))
        self.characters += len(text)
        return {label for found in re.findall(r"(?m)^#(\d+) ", text) for label in self._labels[int(found)]}


@contextmanager
def _project(collection: sets.Json) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as folder, mock.patch("mini_tars.common.folders.cache", lambda: Path(folder)):
        root = Path(os.path.realpath(folder), "project")
        root.mkdir()
        if "tree" in collection:
            subprocess.run(["git", "init", "-q", root], check=True)
        for path in collection.get("tree", ()):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).touch()
        project = Project(collection, root)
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
    """Return the measures and the longest offer.

    In sessions, each starts with the brief, and the prompts up to the one that fills it are not counted. Otherwise each
    prompt is alone, with no brief.
    """
    measures, right, longest = {}, [], 0
    title = "`real-prompts`, after the first" if in_sessions else "`real-prompts`, each alone"
    for collection in sets.read(REAL_PROMPTS)["collections"]:
        silent, begun = [], set()
        with _project(collection) as project:
            for number, case in enumerate(collection["prompts"]):
                session = case["session"] if in_sessions else number
                if in_sessions and session not in begun:
                    project.shown("SessionStart", session)
                    if project.shown("UserPromptSubmit", session, prompt=case["prompt"]):
                        begun.add(session)
                    project.longest = 0
                    continue
                offered = project.shown("UserPromptSubmit", session, prompt=case["prompt"])
                right += [label in case["gold"] for label in offered]
                silent += [] if case["gold"] else [not offered]
                longest = max(longest, project.longest)
        measures[f"{title}: silent where no rule applies ({collection['name'].rpartition('/')[2]})"] = tally(silent)
    return measures | {f"{title}: right offers": tally(right)}, longest


class Replay(NamedTuple):
    """How a collection's tasks went: for each need, whether it was shown in time, and for each task, its characters."""

    name: str
    by_the_end: list[bool]
    before_the_first_edit: list[bool]
    characters: list[int]

    def row(self) -> list[str]:
        shares = (f"{sum(met)} of {len(met)} ({100 * mean(met):.0f}%)" for met in self[1:3])
        return [self.name, *shares, f"{mean(self.characters):,.0f}", f"{max(self.characters):,}"]


def lessons() -> list[Replay]:
    """Replay each task as one conversation: its start, its prompt, and each file that it reads and edits."""
    replays = []
    for collection in sets.read(LESSONS)["collections"]:
        replay = Replay(collection["name"], [], [], [])
        with _project(collection) as project:
            for number, task in enumerate(collection["tasks"]):
                project.characters = 0
                early, shown = _replay_task(project, number, task)
                replay.by_the_end.extend(not shown.isdisjoint(need) for need in task["gold"])
                replay.before_the_first_edit.extend(not early.isdisjoint(need) for need in task["gold"])
                replay.characters.append(project.characters)
        replays.append(replay)
    both = ([each for replay in replays for each in replay[column]] for column in (1, 2, 3))
    return [*replays, Replay("Both", *both)]


def _replay_task(project: Project, session: int, task: sets.Json) -> tuple[set[object], set[object]]:
    """Return the facts shown before the first edit, and by the end."""
    shown = project.shown("SessionStart", session) | project.shown("UserPromptSubmit", session, prompt=task["prompt"])
    early = None
    for step in task["steps"]:
        given = {"file_path": step["path"]}
        if step["op"] == "read":
            tool = {"tool_name": "Read", "tool_input": given, "tool_response": {"file": {"content": step["text"]}}}
        else:
            early = set(shown) if early is None else early
            tool = {"tool_name": "Edit", "tool_input": given | {"new_string": step["text"]}}
        shown |= project.shown("PostToolUse", session, **tool)
    return shown if early is None else early, shown
