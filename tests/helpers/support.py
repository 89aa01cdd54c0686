"""Ways in through the front door: the command, and the SDK's client without async."""

import ctypes
import io
import json
import logging
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, chdir, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from unittest import mock

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from evals.pipe import COMMAND, Pipe
from mini_tars import hook as hooks
from mini_tars.cli import main
from mini_tars.mcp_server import build_server
from mini_tars.messages import use_language
from mini_tars.models import DomainError
from mini_tars.tools.facts import FactTools

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits or permissions")
IS_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")


class Session:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return self._portal.call(self.client.list_tools).tools

    def prompt(self, name, /, **arguments):
        return self._portal.call(self.client.get_prompt, name, arguments).messages[0].content.text

    def result(self, tool, /, **arguments):
        return self._portal.call(self.client.call_tool, tool, arguments)

    def call(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content or result.content[0].text

    def refusal(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        assert result.structured_content is None
        return result.content[0].text

    def texts(self, tool, /, **arguments):
        return [fact["data"]["text"] for fact in self.call(tool, **arguments)["results"]]


@contextmanager
def connected(target, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(target, **options)) as client:
        yield Session(portal, client)


def in_process(service):
    return connected(build_server(FactTools(service).all(), "instructions"))


def over_stdio(*flags, cwd=None, **options):
    arguments = ["serve", *map(str, flags)]
    return connected(StdioServerParameters(command=COMMAND, args=arguments, env=dict(os.environ), cwd=cwd), **options)


def serve(*flags, **options):
    return Pipe([COMMAND, "serve", *flags], **options)


def run(*arguments, stdin=b"", status=0, cwd=None, process=False, **variables):
    """Run a command in this process, or with `process` as the installed program. `out` and `err` are its text."""
    words, environment = list(map(str, arguments)), os.environ | variables
    if process or "serve" in words[:1]:  # a server takes over its process's signals and streams
        done = subprocess.run(
            [COMMAND, *words], input=stdin, capture_output=True, env=environment, cwd=cwd, timeout=120
        )
    else:
        with mock.patch.dict(os.environ, environment), chdir(cwd or os.curdir):
            done = _call_main(words, stdin)
    done.out, done.err = (stream.decode().replace("\r\n", "\n") for stream in (done.stdout, done.stderr))
    assert done.returncode == status, done.err or done.out
    return done


def hook(event, *flags):
    """Send an event to `mini-tars-hook`, in this process, and return its answer or None."""
    answer = _call_main(
        list(map(str, flags)), event if isinstance(event, bytes) else json.dumps(event).encode(), hooks.answer_the_event
    ).stdout
    return json.loads(answer.splitlines()[-1]) if answer else None


def told(name, *flags, **fields):
    """Send an event of this name to the hook, and return what the model is told."""
    answer = hook({"hook_event_name": name, **fields}, *flags)
    return answer["hookSpecificOutput"]["additionalContext"] if answer else ""


def _call_main(words, stdin, main=main):
    """Call the command's entry point with real files for its streams, and undo what it sets for the process."""
    with ExitStack() as stack:
        files = {name: stack.enter_context(TemporaryFile()) for name in ("stdin", "stdout", "stderr")}
        files["stdin"].write(stdin)
        files["stdin"].seek(0)
        streams = {name: stack.enter_context(io.TextIOWrapper(file, "utf-8")) for name, file in files.items()}
        stack.enter_context(mock.patch.multiple(sys, argv=[COMMAND, *words], **streams))
        stack.enter_context(mock.patch.object(logging.root, "handlers", []))
        stack.callback(use_language, None)
        try:
            status = main()
        except SystemExit as leaving:
            status = leaving.code
        for stream in streams.values():
            stream.seek(0)
        return subprocess.CompletedProcess(words, status, files["stdout"].read(), files["stderr"].read())


def undo_command(text):
    """The words after `mini-tars` of the command that a command's output gives for going back."""
    return shlex.split(text.partition("before this: mini-tars ")[2].splitlines()[0].replace("\\", "/"))


def refused(code, *arguments, **options):
    """Run a command that must fail with one coded line, and return that line."""
    done = run(*arguments, status=1, **options)
    assert done.err.startswith(f"[{code}] ")
    assert done.err.count("\n") == 1
    assert done.out == ""
    return done.err


@contextmanager
def raises(code, match=None):
    with pytest.raises(DomainError, match=match) as caught:
        yield
    assert caught.value.code == code


def exported(*flags):
    return json.loads(run("export", "-", *flags).out)


def as_in(facts, export):
    """An export's facts with only the keys that `facts` have, since a later version adds keys."""
    return [{key: fact[key] for key in like} for like, fact in zip(facts, export["facts"], strict=True)]


def sql(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def found(service, query, **options):
    return [fact.text for fact, _ in service.search(query, **options)]


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def copy_of(folder, target):
    """Copy a folder's files without their attributes, which would need a call that Wine lacks."""
    return shutil.copytree(folder, target, copy_function=shutil.copyfile)


def listed_backups():
    return json.loads(run("backup", "--list", "--json").out)["backups"]


def undated(folder):
    """The names of its files, with DAY for a backup's date, and without the number that a latest one may have.

    That number depends on how often a timer went off, and so on the machine's speed.
    """
    names = {re.sub(r"\d{4}-\d\d-\d\d", "DAY", name) for name in snapshot(folder)}
    return sorted(re.sub(r"(?<=-latest)\.\d+$", "", name) for name in names)


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")


def git(folder, *arguments):
    needs("git")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    done = subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def repository(folder):
    """Makes `folder` a repository with an identity, and commits what is in it."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q")
    with (folder / ".git" / "config").open("a") as config:
        config.write("[user]\nname = Test\nemail = test@example.com\n[core]\nautocrlf = false\nquotepath = false\n")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
    return folder


def clone(folder, remote):
    """Makes `folder` a repository whose `origin` is this address. Nothing is fetched."""
    git(repository(folder), "remote", "add", "origin", remote)
    return folder
