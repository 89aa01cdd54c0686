"""People who each have a memory of their own and a clone of one repository."""

import json
from itertools import count

from support import git, hook, repository, run

_sessions = count()


class Person:
    def __init__(self, folder, db):
        self.folder, self.db = folder, db

    def __call__(self, *words, **options):
        return run(*words, "--db", self.db, cwd=self.folder, **options)

    def at(self, folder):
        """The same person in another checkout."""
        return Person(folder, self.db)

    def git(self, *words):
        return git(self.folder, *words)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, "utf-8")

    def commit(self, name=None, text="x\n"):
        if name:
            self.write(name, text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", f"Change {name}")

    def push(self):
        self.commit()
        self.git("push", "-q")

    def pull(self):
        self.git("pull", "-q", "--no-rebase", "--no-edit")

    def save(self, text, *flags):
        return json.loads(self("remember", text, "--json", *flags).out)["id"]

    def share(self, *ids):
        """Share facts, and return their files."""
        shared = json.loads(self("share", *ids, "--json").out)["shared"]
        return [self.folder / each["data"]["file"] for each in shared]

    def facts(self):
        listed = json.loads(self("list", "--limit", 100, "--json").out)["results"]
        by_text = {fact["data"]["text"]: fact for fact in listed}
        assert len(by_text) == len(listed), listed
        return by_text

    def texts(self):
        return set(self.facts())

    def id(self, text):
        return self.facts()[text]["id"]

    def labels(self):
        """Each fact's text, with the unmerged branch that it comes from or None."""
        return {text: fact["data"].get("unmerged") for text, fact in self.facts().items()}

    def hook(self, name, *flags, **fields):
        event = {"hook_event_name": name, "cwd": str(self.folder), "session_id": f"s{next(_sessions)}", **fields}
        return (hook(event, "--db", self.db, *flags) or {}).get("hookSpecificOutput", {})

    def brief(self, *flags):
        return self.hook("SessionStart", *flags, source="startup").get("additionalContext", "")

    def is_stopped(self, command):
        answer = self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command})
        return answer.get("permissionDecision") == "deny"


def alone(folder, name="shop"):
    """One person, in a repository whose branch is `main`."""
    person = Person(repository(folder / name), folder / f"{name}.db")
    person.git("branch", "-M", "main")
    return person


def team(folder, *names):
    """People whose clones, each under another name, have one `origin`."""
    git(folder, "clone", "-q", "--bare", alone(folder, "first").folder, "shop.git")
    return [newcomer(folder, name) for name in names]


def newcomer(folder, name):
    git(folder, "clone", "-q", "shop.git", f"{name}-shop")
    return Person(folder / f"{name}-shop", folder / f"{name}.db")
