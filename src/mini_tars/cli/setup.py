"""`mini-tars setup`: lists the clients on this machine, prints what to give one, writes it, or
takes it out.
"""

import os
import re
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile
from pathlib import Path

from mini_tars import fields
from mini_tars.assistants.setup import approvals, client_files, install
from mini_tars.assistants.setup.client_files import ClientFile, OpenFiles
from mini_tars.assistants.setup.clients import CLIENTS, HOOK, HOOK_MODULE, NAME, Client, flags_in
from mini_tars.assistants.setup.command_lines import fail_safe, quoted
from mini_tars.assistants.setup.install import Command, Launch
from mini_tars.assistants.setup.installed import Installed
from mini_tars.assistants.setup.ledger import Ledger
from mini_tars.cli.output import remark
from mini_tars.common.files import program
from mini_tars.common.text import escape, to_json
from mini_tars.config import PATH_KEYS, VARIABLES, Settings, file_path
from mini_tars.errors import DomainError
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.opening import AUTO, PROJECT_FOLDER

_HOOK_SETTINGS = ("db", "project", "tz", "lang", "vault", "brief_size", "guards")
_REMOVE_FROM_CLAUDE = ["mcp", "remove", "--scope", "user", NAME]
_CLAUDE_SECONDS = 60

_SETUP_TRUST = Message("Codex skips a new or changed hook until you trust it: type /hooks there.")
_SETUP_RUN = Message("Run: {command}")
_SETUP_FACTS_STAY = Message("Your facts stay, in {path}")


def setup(arguments: Namespace, settings: Settings) -> int:
    if arguments.write and arguments.remove:
        raise refused("invalid_argument", "Give --write or --remove, not both.")
    if not arguments.remove:
        _carried(settings)  # which refuses a bad setting before any file is touched
    names = (
        [arguments.client]
        if arguments.client
        else [name for name in CLIENTS if Installed(name).is_present]
    )
    if not names:
        print(
            say(
                "No assistant was found on this machine. Name yours, as in `mini-tars setup codex "
                "--write`: {clients}.",
                clients=", ".join(CLIENTS),
            )
        )
        return 0
    if arguments.remove:
        return _change(names, settings, removes=True)
    status = _change(names, settings, removes=False, asks=arguments.ask) if arguments.write else 0
    if not arguments.write:
        if arguments.client:
            _print(Installed(arguments.client), settings, asks=arguments.ask)
        else:
            print(*(f"{name}: {_state_of(Installed(name))}" for name in names), sep="\n")
        approving = [name for name in names if CLIENTS[name].approval and not arguments.ask]
        if approving:
            remark(
                "\n"
                + say(
                    "In {clients}, --write also approves these tools, so that saving and "
                    "recalling ask no question: {tools}. --ask leaves that out.",
                    clients=", ".join(approving),
                    tools=", ".join(approvals.TOOLS),
                )
            )
        remark("\n" + say("Nothing was changed. With --write, mini-tars edits the files for you."))
    if any((hooks := CLIENTS[name].hooks) and hooks.needs_trust for name in names):
        remark(f"- {_SETUP_TRUST()}" if arguments.write else _SETUP_TRUST())
    return status


def _state_of(installed: Installed) -> str:
    lacks = ", ".join(phrases.SETUP_PARTS[lack]() for lack in installed.lacks)
    faults = [error.message for error in (*installed.switched_off(), *installed.unread)]
    return " ".join([say("lacks {parts}.", parts=lacks) if lacks else say("set up."), *faults])


def _change(names: Sequence[str], settings: Settings, *, removes: bool, asks: bool = False) -> int:
    """Set each client up or take it out, whatever becomes of the others, and end with what is left
    to the user.
    """
    # while the clients' files still say
    farewell = _where_facts_stay(names, settings) if removes else ""
    steps, status = [], 0
    for name in names:
        try:
            steps += (
                _remove(Installed(name))
                if removes
                else _write(Installed(name), settings, asks=asks)
            )
        except DomainError as error:
            if len(names) == 1 and not removes:
                _print(Installed(name), settings, asks=asks)
            print(error, file=sys.stderr)
            steps.append(
                (
                    Message(
                        'In {client}, delete the server named "mini-tars", and each hook that '
                        "runs mini-tars-hook."
                    )
                    if removes
                    else Message(
                        "{client} is not set up. Mend its file and run this again, or paste what "
                        "`mini-tars setup {client}` prints."
                    )
                )(client=name)
            )
            status = 1
    if not removes:
        steps += [
            say("Restart each assistant. `mini-tars doctor` checks the set-up."),
            say(
                "To start from what you have already told your assistants, ask one to run "
                "`mini-tars learn` in a repository."
            ),
        ]
    if steps:
        print("", say("Left for you:"), *(f"- {step}" for step in steps), sep="\n")
    if farewell:
        print(farewell)
    return status


def executable() -> list[str]:
    """Return the command of this very installation, needing no PATH.

    A link is kept, since it outlives an upgrade.
    """
    return _script(NAME, "mini_tars")


def _script(name: str, module: str) -> list[str]:
    running = Path(os.path.abspath(sys.argv[0]))
    if running.stem == NAME:
        for path in (running.with_name(name), running.with_name(f"{name}.exe")):
            if path.is_file():
                return [str(path)]
    # -P: no file in the working directory stands in for a module
    return [sys.executable, "-P", "-m", module]


def _carried(settings: Settings) -> dict[str, str]:
    """Return the settings that a flag or a variable gave, but the token.

    The settings file is read at each start.
    """
    # A bad value is refused now, and not inside the client, where nobody would see it.
    _ = (
        settings.zone,
        settings.brief_size,
        settings.guards,
        settings.allow_secrets,
        settings.vault_read_only,
        settings.vault_auto_push,
    )
    fields.project(settings.text("project"))
    whole_paths = {"db": settings.db, "vault": settings.vault}
    return {
        key: str(whole_paths.get(key, choice.value))
        for key, choice in settings.chosen.items()
        if key != "token" and not choice.from_file
    }


def _launch(client: Client, name: str, settings: Settings) -> Launch:
    carried = _carried(settings)
    flags: dict[str, str] = {key: carried[key] for key in ("db", "vault") if key in carried}
    if project := settings.chosen.get("project"):
        if project.origin == "--project":  # the variable means more, so it stays a variable
            flags = {"project": project.value} | flags
    elif client.has_project:
        flags = {"project": AUTO} | flags
    variables = {VARIABLES[key]: value for key, value in carried.items() if key not in flags}
    hook_flags = {"client": name} | {key: carried[key] for key in _HOOK_SETTINGS if key in carried}
    script, *rest = _script(HOOK, HOOK_MODULE)
    if os.name == "nt":  # with no backslash, a path seldom needs quotes
        script = Path(script).as_posix()
        hook_flags |= {
            key: Path(hook_flags[key]).as_posix() for key in PATH_KEYS if key in hook_flags
        }
    hook = [script, *rest, *_as_flags(hook_flags)]
    server = Command(
        [*executable(), "serve", *_as_flags(flags)], {**variables, **client.server_variables}
    )
    if not client.hooks:
        return Launch(server, hook="")
    return Launch(
        server,
        fail_safe(quoted(hook, client.hooks.shell), client.hooks.shell, client.hooks.silence),
    )


def _as_flags(values: dict[str, str]) -> Iterator[str]:
    for key, value in values.items():
        flag = "--" + key.replace("_", "-")
        yield from [f"{flag}={value}"] if value.startswith("-") else [flag, value]


def _edited(
    installed: Installed, settings: Settings, read: Callable[[Path], ClientFile]
) -> list[ClientFile]:
    """Return the client's files with mini-tars in them.

    Hooks that were set up for its engine keep that name.
    """
    name = (
        installed.client.engine
        if installed.hook_name == installed.client.engine
        else installed.name
    )
    return [
        file
        for part in installed.parts
        for file in install.edited(part, _launch(part, name, settings), read)
    ]


def _print(installed: Installed, settings: Settings, *, asks: bool) -> None:
    client, parts, opened = installed.client, [], OpenFiles(ClientFile)
    if client.owns_server_file:
        entry = _claudes_entry(ClientFile(client.server_file()), installed, settings)
        parts += [
            say("If you do not use the plugin, run this; Claude Code keeps it in ~/.claude.json:"),
            _typed(_add_to_claude(entry)),
        ]
    _edited(installed, settings, opened)
    if not asks:
        approvals.approve(client, opened, Ledger())
    for file in opened.by_path.values():
        parts += (
            [
                say("Add this to {file}, then restart the client:", file=file.path),
                file.as_text().strip(),
            ]
            if file.is_changed
            else []
        )
    print(*parts, sep="\n\n")


def _write(installed: Installed, settings: Settings, *, asks: bool) -> list[str]:
    """Set one client up, and return the steps that are left to the user."""
    client, had = installed.client, _setting_names(installed)
    opened, ledger = OpenFiles(), Ledger.read()
    steps = [error.message for error in installed.switched_off()]
    if installed.has_plugin:
        print(say("Claude Code has the plugin, which brings the server and the hooks."))
    files = [] if installed.has_plugin else _edited(installed, settings, opened)
    if asks:
        approvals.withdraw(client, opened, ledger)
    approved = [] if asks else approvals.approve(client, opened, ledger)
    _save(files, opened, ledger)
    if approved:
        print(
            say(
                "Approved in {client}, which will not ask before them: {tools}. To be asked, run "
                "this again with --ask.",
                client=installed.name,
                tools=", ".join(approved),
            )
        )
    if not asks and not client.approval:
        steps.append(
            say(
                "{client} has no setting by which mini-tars can approve its tools. If it asks "
                "about one of these, choose to always allow it: {tools}.",
                client=installed.name,
                tools=", ".join(approvals.TOOLS),
            )
        )
    if installed.has_plugin:
        return [*steps, phrases.PLUGIN_TOO()] if installed.own_hooks else steps
    for line in installed.wrapping_lines:
        print(phrases.SETUP_WRAPPED(client=installed.name, command=escape(line)))
    if client.owns_server_file:
        steps += _set_claudes_server(installed, settings)
    if dropped := sorted(had - _setting_names(Installed(installed.name))):
        print(
            say(
                "The server no longer gets {names}. To keep a setting, give it again, or use "
                "`mini-tars config`.",
                names=", ".join(dropped),
            )
        )
    return steps


def _setting_names(installed: Installed) -> set[str]:
    """Return the flags and variables that the client gives the server."""
    servers = installed.servers[:1]
    return {
        name
        for each in servers
        for name in (*each.variables, *(f"--{flag}" for flag in flags_in(each.words)))
    } - {PROJECT_FOLDER}


def _remove(installed: Installed) -> list[str]:
    """Take mini-tars out of one client, and return the steps that are left to the user."""
    client = installed.client
    parts = [client] if installed.hook_name == client.engine else installed.parts
    opened, ledger = OpenFiles(), Ledger.read()
    approvals.withdraw(client, opened, ledger)
    _save([file for part in parts for file in install.edited(part, None, opened)], opened, ledger)
    has_server = client.owns_server_file and install.server_in(
        installed.file(client.server_file()), client
    )
    left_to_run = [_REMOVE_FROM_CLAUDE] if has_server and not _claude(_REMOVE_FROM_CLAUDE) else []
    if installed.has_plugin:
        left_to_run.append(["plugin", "uninstall", f"{NAME}@{NAME}"])
    wrapped = [
        say(
            "In {client}, a hook of your own still runs ours. Delete it before you uninstall: "
            "{command}",
            client=installed.name,
            command=escape(line),
        )
        for line in installed.wrapping_lines
    ]
    return [*(_SETUP_RUN(command=_typed(words)) for words in left_to_run), *wrapped]


def _set_claudes_server(installed: Installed, settings: Settings) -> list[str]:
    """Have Claude Code add the server, since it alone may edit that file.

    Return the commands that are left to run.
    """
    file = installed.file(installed.client.server_file())
    before = dict(install.server_in(file, installed.client))
    wanted = _claudes_entry(file, installed, settings)
    if _without_empty(wanted) == _without_empty(before):
        return []
    commands = [_REMOVE_FROM_CLAUDE, _add_to_claude(wanted)] if before else [_add_to_claude(wanted)]
    return [_SETUP_RUN(command=_typed(words)) for words in dropwhile(_claude, commands)]


def _claudes_entry(file: ClientFile, installed: Installed, settings: Settings) -> dict[str, object]:
    install.set_server(
        file, installed.client, _launch(installed.client, installed.name, settings).server
    )
    return dict(install.server_in(file, installed.client))


def _without_empty(entry: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in entry.items() if value not in ({}, [])}


def _add_to_claude(entry: dict[str, object]) -> list[str]:
    return ["mcp", "add-json", "--scope", "user", NAME, to_json(entry)]


def _claude(words: list[str]) -> bool:
    """Run one of Claude Code's commands, and tell whether it succeeded."""
    path = program("claude", (".exe", ".cmd"))
    # cmd.exe would act on these
    if not path or (path.endswith(".cmd") and re.search("[&|<>^%]", " ".join(words))):
        return False
    try:
        subprocess.run(
            [path, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_CLAUDE_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return False
    print(say("Ran: {command}", command=_typed(words)))
    return True


def _typed(words: list[str]) -> str:
    return quoted(["claude", *words], "cmd" if os.name == "nt" else "sh")


def _where_facts_stay(names: Sequence[str], settings: Settings) -> str:
    """Name the database that a client's server was given, or else the one in force here."""
    for server in (server for name in names for server in Installed(name).servers):
        if database := flags_in(server.words).get("db"):
            return _SETUP_FACTS_STAY(path=database)
    if settings.file_refusal and "db" not in settings.chosen:
        return say(
            "Your facts stay, where `db` in {file} says, or else in {path}",
            file=file_path(),
            path=Settings({}).db,
        )
    return _SETUP_FACTS_STAY(path=Settings(settings.chosen).db)


def _save(main_files: list[ClientFile], opened: OpenFiles, ledger: Ledger) -> None:
    """Save the files that have changed, and say so.

    One that we created and have now emptied is deleted.
    """
    changed = [file for file in opened.by_path.values() if file.is_changed]
    emptied = [
        file
        for file in changed
        if file.exists and file.says_nothing and str(file.path) in ledger.created
    ]
    copies = client_files.save([file for file in changed if file not in emptied])
    for file in emptied:
        client_files.delete(file)
        ledger.created.remove(str(file.path))
    ledger.created += [
        str(file.path)
        for file in changed
        if not file.exists and str(file.path) not in ledger.created
    ]
    ledger.save()
    for file in dict.fromkeys([*main_files, *changed]):
        if file in emptied:
            print(say("Deleted {file}, which held nothing else.", file=file.path))
        elif file.path not in copies:
            print(say("Nothing to change in {file}.", file=file.path))
        elif copy := copies[file.path]:
            print(
                say(
                    "Changed {file}. The old one is beside it, as {copy}.",
                    file=file.path,
                    copy=copy.name,
                )
            )
        else:
            print(say("Created {file}.", file=file.path))
