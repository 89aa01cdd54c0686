"""`mini-tars config`: showing the settings, and changing the settings file."""

import os
import sys
from argparse import Namespace

from mini_tars.cli.output import remark, styled
from mini_tars.common import coerce, files
from mini_tars.common.paths import expand
from mini_tars.common.text import decode, escape, readable, to_json
from mini_tars.config import (
    DEFAULT_BRIEF_SIZE,
    FILE_KEYS,
    NUMBER_KEYS,
    PATH_KEYS,
    SWITCH_KEYS,
    Choice,
    Settings,
    default_zone,
    file_path,
)
from mini_tars.errors import DomainError
from mini_tars.messages import language, language_named, phrases, refused, say, use_language

Value = str | bool | int


def config(arguments: Namespace, settings: Settings) -> int:
    key, value = arguments.key, arguments.value
    if arguments.unset:
        if key is None or value is not None:
            raise refused(
                "invalid_argument",
                "`--unset` takes a key and no value: `mini-tars config --unset KEY`.",
            )
        was_there = _store(key, None)
        use_language(Settings.read().text("lang"))
        report = (
            say("Removed {key} from {path}.", key=key, path=file_path())
            if was_there
            else _nothing_to_remove(key)
        )
    elif value is not None:
        checked = _checked(_known(key), value.strip())
        _store(key, checked)
        if key == "lang":
            use_language(str(checked))
        report = say(
            "Set {key} to {value} in {path}. Restart your assistant to apply it.",
            key=key,
            value=_spelled(checked),
            path=file_path(),
        )
    else:
        return _show(settings, key, as_json=arguments.json)
    settings = Settings.read(vars(arguments))
    if arguments.json:
        _print_json(settings, [key] if key in FILE_KEYS else [])
    else:
        print(report)
    if (choice := settings.chosen.get(key)) and not choice.from_file:
        print(
            say("{origin} is set here, and beats the file.", origin=choice.origin), file=sys.stderr
        )
    _report_problems(settings)
    return 0


def _known(key: str) -> str:
    if key not in FILE_KEYS:
        raise refused(
            "invalid_argument",
            "`{key}` is not a setting that {path} can hold. Use one of: {keys}.",
            key=key,
            path=file_path(),
            keys=", ".join(FILE_KEYS),
        )
    return key


def _nothing_to_remove(key: str) -> str:
    return say("{key} is not in {path}; nothing changed.", key=_known(key), path=file_path())


def _show(settings: Settings, key: str | None, *, as_json: bool) -> int:
    keys = list(FILE_KEYS) if key is None else [_known(key)]
    if as_json:
        _print_json(settings, keys)
    elif key:
        print(_spelled(_in_force(settings, key)))
    else:
        _print_table(settings)
    return 1 if _report_problems(settings) else 0


def _print_table(settings: Settings) -> None:
    rows = [
        (key, _spelled(_in_force(settings, key)), _origin(settings, key) or say("default"))
        for key in FILE_KEYS
    ]
    key_width, value_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    for key, value, origin in rows:
        if sys.stdout.isatty():
            print(
                key.ljust(key_width), value.ljust(value_width), styled(escape(origin), 2), sep="  "
            )
        else:
            print(key, value, escape(origin), sep="\t")
    remark(say("Settings file: {path}", path=file_path()))


def _print_json(settings: Settings, keys: list[str]) -> None:
    shown = {
        key: {"value": _in_force(settings, key), "origin": _origin(settings, key)} for key in keys
    }
    print(to_json({"file": str(file_path()), "settings": shown}))


def _origin(settings: Settings, key: str) -> str | None:
    return choice.origin if (choice := settings.chosen.get(key)) else None


def _in_force(settings: Settings, key: str) -> Value | None:
    """Return a setting's value, or its default. A bad one is given as it was written."""
    if not (choice := settings.chosen.get(key)):
        defaults: dict[str, Value] = {
            "db": str(Settings({}).db),
            "tz": str(default_zone()),
            "lang": language(),
            "brief_size": DEFAULT_BRIEF_SIZE,
        }
        return Settings({}).switch(key) if key in SWITCH_KEYS else defaults.get(key)
    try:
        return _typed(key, choice.value)
    except DomainError:
        return choice.value


def _typed(key: str, value: str) -> Value:
    if key in NUMBER_KEYS:
        return coerce.integer(key, value)
    return coerce.boolean(key, value) if key in SWITCH_KEYS else value


def _spelled(value: Value | None) -> str:
    return to_json(value) if isinstance(value, int) else escape(value or "")


def _report_problems(settings: Settings) -> bool:
    problems = [settings.file_refusal] if settings.file_refusal else []
    for key, choice in settings.chosen.items():
        try:
            _check(key, choice)
        except DomainError as problem:
            problems.append(problem)
    for problem_found in problems:
        print(problem_found, file=sys.stderr)
    return bool(problems)


def _check(key: str, choice: Choice) -> None:
    name = choice.name(key)
    if key in SWITCH_KEYS:
        coerce.boolean(name, choice.value)
    elif key == "tz":
        _ = Settings({key: choice}).zone
    elif key == "brief_size":
        _ = Settings({key: choice}).brief_size
    elif key == "project":
        coerce.trimmed(name, choice.value)
    elif key == "db" and os.path.isdir(os.path.expanduser(choice.value)):
        raise refused(
            "invalid_argument",
            "`{name}` cannot be {value}, which is a folder. Give a file's name, such as memory.db "
            "inside it.",
            name=name,
            value=choice.value,
        )
    elif key == "vault" and not os.path.isdir(os.path.expanduser(choice.value)):
        raise refused(
            "invalid_argument",
            "`{name}` cannot be {value}, which is not a folder. Give the folder that holds the "
            "notes.",
            name=name,
            value=choice.value,
        )


def _checked(key: str, value: str) -> Value:
    """Check a value, and return it as it is stored."""
    if not value:
        raise refused(
            "invalid_argument",
            "The value is empty. To remove the setting, run `mini-tars config --unset {key}`.",
            key=key,
        )
    if key in PATH_KEYS:
        value = os.path.abspath(os.path.expanduser(value))
    if readable(value) != value:
        raise phrases.NOT_UNICODE(name=key)
    if escape(value) != value:
        raise phrases.SETTING_NOT_TEXT(key=key, path=file_path())
    if key == "lang" and not language_named(value):
        raise phrases.UNKNOWN_LANGUAGE(name=key, value=value)
    _check(key, Choice(value, key))
    return _typed(key, value)


def _store(key: str, value: Value | None) -> bool:
    """Set the key, or with None remove it, and keep the rest of the file.

    False if there was nothing to remove.
    """
    import tomlkit  # here, because showing does without it
    from tomlkit.exceptions import TOMLKitError

    path = expand(file_path())  # a link, as into a folder of dotfiles, stays a link
    try:
        document = tomlkit.parse(decode(path.read_bytes()))
    except FileNotFoundError:
        document = tomlkit.document()
    except UnicodeError:
        raise phrases.NOT_UTF_8(path=file_path()) from None
    except (OSError, ValueError, TOMLKitError) as error:
        raise phrases.SETTINGS_BROKEN(
            path=file_path(), reason=getattr(error, "strerror", error)
        ) from None
    if value is not None:
        document[key] = value
    elif key in document:
        del document[key]
    else:
        return False
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.write_private(path, tomlkit.dumps(document).encode())
    except OSError as error:
        raise refused(
            "invalid_argument",
            "The settings file {path} cannot be written: {reason}. Check its folder's permissions "
            "and free space.",
            path=file_path(),
            reason=error.strerror,
        ) from None
    return True
