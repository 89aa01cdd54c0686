"""The command `setup`: it lists clients, prints what to give one, writes it, or takes it out."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from mini_tars.assistants.setup import approvals, client_files, install
from mini_tars.assistants.setup.client_files import ClientFile, OpenFiles
from mini_tars.assistants.setup.clients import CLIENTS, flags_in
from mini_tars.assistants.setup.installed import Installed
from mini_tars.assistants.setup.ledger import Ledger
from mini_tars.cli import setup_claude
from mini_tars.cli.output import print_heading, remark
from mini_tars.cli.setup_launch import launch, refuse_bad_settings
from mini_tars.common.text import escape
from mini_tars.config import Settings, settings_file
from mini_tars.errors import DomainError
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.opening import PROJECT_FOLDER_VARIABLE

_NO_CLIENT = Message(
    "No assistant was found on this machine. Name yours, as in `mini-tars setup codex --write`: "
    "{clients}."
)
_WOULD_APPROVE = Message(
    "In {clients}, --write also approves these tools, so that saving and recalling ask no "
    "question: {tools}. --ask leaves that out."
)
_APPROVED = Message(
    "Approved in {client}, which will not ask before them: {tools}. To be asked, run this again "
    "with --ask."
)
_SETTINGS_DROPPED = Message(
    "The server no longer gets {names}. To keep a setting, give it again, or use `mini-tars "
    "config`."
)
_CHANGED = Message("Changed {file}. The old one is beside it, as {copy}.")

# Steps that are left to the user
_APPROVE_BY_HAND = Message(
    "{client} has no setting by which mini-tars can approve its tools. If it asks about one of "
    "these, choose to always allow it: {tools}."
)
_SET_UP_BY_HAND = Message(
    "{client} is not set up. Mend its file and run this again, or paste what `mini-tars setup "
    "{client}` prints."
)
_REMOVE_BY_HAND = Message(
    'In {client}, delete the server named "mini-tars", and each hook that runs mini-tars-hook.'
)
_DELETE_OWN_HOOK = Message(
    "In {client}, a hook of your own still runs ours. Delete it before you uninstall: {command}"
)
_RESTART = Message("Restart each assistant. `mini-tars doctor` checks the set-up.")
_LEARN = Message(
    "To start from what you have already told your assistants, ask one to run `mini-tars learn` "
    "in a repository."
)
_TRUST_HOOKS = Message("Codex skips a new or changed hook until you trust it: type /hooks there.")


def setup(arguments: Namespace, settings: Settings) -> int:
    if arguments.write and arguments.remove:
        raise refused("invalid_argument", "Give --write or --remove, not both.")
    if not arguments.remove:
        refuse_bad_settings(settings)  # before any file is touched
    if arguments.client:
        names = [arguments.client]
    else:
        names = [name for name in CLIENTS if Installed(name).is_present]
    if not names:
        print(_NO_CLIENT(clients=", ".join(CLIENTS)))
        return 0

    if arguments.remove:
        return _remove_all(names, settings)
    if arguments.write:
        return _write_all(names, settings, asks=arguments.ask)
    _show(names, arguments, settings)
    return 0


# Showing


def _show(names: Sequence[str], arguments: Namespace, settings: Settings) -> None:
    if arguments.client:
        _print_what_to_paste(Installed(arguments.client), settings, asks=arguments.ask)
    else:
        states = [f"{name}: {_state_of(Installed(name))}" for name in names]
        print("\n".join(states))
    approving = [name for name in names if CLIENTS[name].approval]
    if approving and not arguments.ask:
        tools = ", ".join(approvals.TOOLS)
        remark("\n" + _WOULD_APPROVE(clients=", ".join(approving), tools=tools))
    remark("\n" + say("Nothing was changed. With --write, mini-tars edits the files for you."))
    if _any_needs_trust(names):
        remark(_TRUST_HOOKS())


def _state_of(installed: Installed) -> str:
    lacks = ", ".join(phrases.SETUP_PARTS[lack]() for lack in installed.lacks)
    state = say("lacks {parts}.", parts=lacks) if lacks else say("set up.")
    faults = [error.message for error in (*installed.switched_off(), *installed.unread)]
    return " ".join([state, *faults])


def _print_what_to_paste(installed: Installed, settings: Settings, *, asks: bool) -> None:
    paragraphs = []
    if installed.client.owns_server_file:
        paragraphs += [
            say("If you do not use the plugin, run this; Claude Code keeps it in ~/.claude.json:"),
            setup_claude.command_to_add_server(installed, settings),
        ]
    blank_files = OpenFiles(ClientFile)  # so that they hold only what is to be added
    _add_mini_tars(installed, settings, blank_files)
    if not asks:
        approvals.approve(installed.client, blank_files, Ledger())
    for file in blank_files.by_path.values():
        if file.is_changed:
            paragraphs.append(say("Add this to {file}, then restart the client:", file=file.path))
            paragraphs.append(file.as_text().strip())
    print("\n\n".join(paragraphs))


def _any_needs_trust(names: Sequence[str]) -> bool:
    all_hooks = [CLIENTS[name].hooks for name in names]
    return any(hooks.needs_trust for hooks in all_hooks if hooks)


def _print_steps(steps: list[str]) -> None:
    if steps:
        print_heading(say("Left for you:"))
    for step in steps:
        print(f"- {step}")


# Setting up


def _write_all(names: Sequence[str], settings: Settings, *, asks: bool) -> int:
    """Set each client up, whatever becomes of the others, and return the exit status."""
    steps = []
    status = 0
    for name in names:
        try:
            steps += _write(Installed(name), settings, asks=asks)
        except DomainError as error:
            if len(names) == 1:
                _print_what_to_paste(Installed(name), settings, asks=asks)
            print(error, file=sys.stderr)
            steps.append(_SET_UP_BY_HAND(client=name))
            status = 1
    _print_steps([*steps, _RESTART(), _LEARN()])
    if _any_needs_trust(names):
        remark(f"- {_TRUST_HOOKS()}")
    return status


def _write(installed: Installed, settings: Settings, *, asks: bool) -> list[str]:
    """Set one client up, and return the steps that are left to the user."""
    settings_before = _setting_names(installed)
    ledger = Ledger.read()
    steps = [error.message for error in installed.switched_off()]
    _write_files(installed, settings, ledger, asks=asks)
    if not asks and not installed.client.approval:
        steps.append(_APPROVE_BY_HAND(client=installed.name, tools=", ".join(approvals.TOOLS)))
    if installed.has_plugin:
        if installed.own_hooks:
            steps.append(phrases.PLUGIN_TOO())
        return steps

    for line in installed.wrapping_lines:
        print(phrases.SETUP_WRAPPED(client=installed.name, command=escape(line)))
    if installed.client.owns_server_file:
        steps += setup_claude.set_server(installed, settings)
    dropped = settings_before - _setting_names(Installed(installed.name))
    if dropped:
        print(_SETTINGS_DROPPED(names=", ".join(sorted(dropped))))
    return steps


def _write_files(installed: Installed, settings: Settings, ledger: Ledger, *, asks: bool) -> None:
    """Save the server, the hooks and the approvals in a client's files."""
    opened = OpenFiles()
    if installed.has_plugin:
        print(say("Claude Code has the plugin, which brings the server and the hooks."))
        main_files = []
    else:
        main_files = _add_mini_tars(installed, settings, opened)
    if asks:
        approvals.withdraw(installed.client, opened, ledger)
        approved = []
    else:
        approved = approvals.approve(installed.client, opened, ledger)
    _save(main_files, opened, ledger)
    if approved:
        print(_APPROVED(client=installed.name, tools=", ".join(approved)))


def _add_mini_tars(installed: Installed, settings: Settings, opened: OpenFiles) -> list[ClientFile]:
    """Put the server and the hooks in a client's files, and return those. Nothing is saved."""
    # Hooks that were set up for its engine keep that name.
    name = installed.hook_name if _has_its_engines_hooks(installed) else installed.name
    files = []
    for part in installed.parts:
        files += install.edited_files(part, launch(part, name, settings), opened)
    return files


def _has_its_engines_hooks(installed: Installed) -> bool:
    return installed.hook_name == installed.client.engine


def _setting_names(installed: Installed) -> set[str]:
    """Return the flags and variables that the client gives the server."""
    servers = installed.servers
    if not servers:
        return set()
    flags = {f"--{name}" for name in flags_in(servers[0].words)}
    variables = set(servers[0].variables) - {PROJECT_FOLDER_VARIABLE}
    return flags | variables


# Taking out


def _remove_all(names: Sequence[str], settings: Settings) -> int:
    """Take mini-tars out of each client, whatever becomes of the others, and return the status."""
    farewell = _where_facts_stay(names, settings)  # while the clients' files still say
    steps = []
    status = 0
    for name in names:
        try:
            steps += _remove(Installed(name))
        except DomainError as error:
            print(error, file=sys.stderr)
            steps.append(_REMOVE_BY_HAND(client=name))
            status = 1
    _print_steps(steps)
    print(farewell)
    return status


def _remove(installed: Installed) -> list[str]:
    """Take mini-tars out of one client, and return the steps that are left to the user."""
    client = installed.client
    parts = [client] if _has_its_engines_hooks(installed) else installed.parts
    opened = OpenFiles()
    ledger = Ledger.read()
    approvals.withdraw(client, opened, ledger)
    main_files = []
    for part in parts:
        main_files += install.edited_files(part, None, opened)
    _save(main_files, opened, ledger)

    steps = []
    if client.owns_server_file:
        steps += setup_claude.remove_server(installed)
    if installed.has_plugin:
        steps.append(setup_claude.step_to_uninstall_plugin())
    for line in installed.wrapping_lines:
        steps.append(_DELETE_OWN_HOOK(client=installed.name, command=escape(line)))
    return steps


def _where_facts_stay(names: Sequence[str], settings: Settings) -> str:
    """Name the database that a client's server was given, or else the one in force here."""
    given = _database_given_to(names)
    if not given and settings.file_refusal and "db" not in settings.chosen:
        return say(
            "Your facts stay, where `db` in {file} says, or else in {path}",
            file=settings_file(),
            path=Settings({}).db,
        )
    despite_a_broken_file = Settings(settings.chosen)
    return say("Your facts stay, in {path}", path=given or despite_a_broken_file.db)


def _database_given_to(names: Sequence[str]) -> str | None:
    for name in names:
        for server in Installed(name).servers:
            database = flags_in(server.words).get("db")
            if database:
                return database
    return None


# Saving


def _save(main_files: list[ClientFile], opened: OpenFiles, ledger: Ledger) -> None:
    """Save the files that have changed, and say so. Of `main_files`, also say if they have not.

    One that we created and have now emptied is deleted.
    """
    changed = [file for file in opened.by_path.values() if file.is_changed]
    emptied = [file for file in changed if _is_ours_and_emptied(file, ledger)]
    copies = client_files.save([file for file in changed if file not in emptied])
    for file in emptied:
        client_files.delete(file)
        ledger.created.remove(str(file.path))
    for file in changed:
        if not file.exists and str(file.path) not in ledger.created:
            ledger.created.append(str(file.path))
    ledger.save()

    for file in dict.fromkeys([*main_files, *changed]):
        if file in emptied:
            print(say("Deleted {file}, which held nothing else.", file=file.path))
        else:
            _print_saved(file.path, copies)


def _is_ours_and_emptied(file: ClientFile, ledger: Ledger) -> bool:
    return file.exists and file.says_nothing and str(file.path) in ledger.created


def _print_saved(path: Path, copies: dict[Path, Path | None]) -> None:
    """Say what became of a file. `copies` has each one that was saved, with any backup copy."""
    copy = copies.get(path)
    if copy:
        print(_CHANGED(file=path, copy=copy.name))
    elif path in copies:
        print(say("Created {file}.", file=path))
    else:
        print(say("Nothing to change in {file}.", file=path))
