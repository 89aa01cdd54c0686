"""The command `config`: showing the settings, and changing the settings file."""

import os
import sys
from argparse import Namespace

from mini_tars.cli.output import dim, remark
from mini_tars.common import coerce, files
from mini_tars.common.paths import expand
from mini_tars.common.text import decode, escape, readable, to_json
from mini_tars.config import (
    FILE_KEYS,
    NUMBER_KEYS,
    PATH_KEYS,
    SWITCH_KEYS,
    Choice,
    Settings,
    settings_file,
)
from mini_tars.errors import DomainError
from mini_tars.messages import language, language_named, phrases, refused, say, use_language

Value = str | bool | int


def config(arguments: Namespace, settings: Settings) -> int:
    key, value = arguments.key, arguments.value
    if arguments.unset:
        report = _unset(key, value)
    elif value is not None:
        report = _set(key, value)
    else:
        return _show(settings, key, as_json=arguments.json)

    settings = Settings.read(vars(arguments))  # as they are after the change
    if arguments.json:
        _print_json(settings, [key] if key in FILE_KEYS else [])
    else:
        print(report)
    choice = settings.chosen.get(key)
    if choice and not choice.from_file:
        warning = say("{origin} is set here, and beats the file.", origin=choice.origin)
        print(warning, file=sys.stderr)
    _print_problems(settings)
    return 0


def _set(key: str, text: str) -> str:
    """Store a setting, and return the words that say so."""
    _refuse_unknown(key)
    value = _checked(key, text.strip())
    _store(key, value)
    if key == "lang":
        use_language(str(value))
    return say(
        "Set {key} to {value} in {path}. Restart your assistant to apply it.",
        key=key,
        value=_spelled(value),
        path=settings_file(),
    )


def _unset(key: str | None, value: str | None) -> str:
    """Remove a key from the file, even an unknown one, and return the words that say so."""
    if key is None or value is not None:
        raise refused(
            "invalid_argument",
            "`--unset` takes a key and no value: `mini-tars config --unset KEY`.",
        )
    was_there = _store(key, None)
    use_language(Settings.read().text("lang"))
    if was_there:
        return say("Removed {key} from {path}.", key=key, path=settings_file())
    _refuse_unknown(key)
    return say("{key} is not in {path}; nothing changed.", key=key, path=settings_file())


def _refuse_unknown(key: str) -> None:
    if key not in FILE_KEYS:
        raise refused(
            "invalid_argument",
            "`{key}` is not a setting that {path} can hold. Use one of: {keys}.",
            key=key,
            path=settings_file(),
            keys=", ".join(FILE_KEYS),
        )


def _show(settings: Settings, key: str | None, *, as_json: bool) -> int:
    """Print one setting or all, and return the exit status."""
    if key is not None:
        _refuse_unknown(key)
    if as_json:
        _print_json(settings, [key] if key else list(FILE_KEYS))
    elif key:
        print(_spelled(_in_force(settings, key)))
    else:
        _print_table(settings)
    has_problems = _print_problems(settings)
    return 1 if has_problems else 0


def _print_table(settings: Settings) -> None:
    values = {key: _spelled(_in_force(settings, key)) for key in FILE_KEYS}
    key_width = max(len(key) for key in values)
    value_width = max(len(value) for value in values.values())
    for key, value in values.items():
        origin = escape(_origin(settings, key) or say("default"))
        if sys.stdout.isatty():
            print(key.ljust(key_width), value.ljust(value_width), dim(origin), sep="  ")
        else:
            print(key, value, origin, sep="\t")
    remark(say("Settings file: {path}", path=settings_file()))


def _print_json(settings: Settings, keys: list[str]) -> None:
    shown = {
        key: {"value": _in_force(settings, key), "origin": _origin(settings, key)} for key in keys
    }
    print(to_json({"file": str(settings_file()), "settings": shown}))


def _origin(settings: Settings, key: str) -> str | None:
    choice = settings.chosen.get(key)
    return choice.origin if choice else None


def _in_force(settings: Settings, key: str) -> Value | None:
    """Return a setting's value, or its default. A bad one is given as it was written."""
    choice = settings.chosen.get(key)
    if not choice:
        return _default(key)
    try:
        return _typed(key, choice.value)
    except DomainError:
        return choice.value


def _default(key: str) -> Value | None:
    nothing_chosen = Settings({})
    if key in SWITCH_KEYS:
        return nothing_chosen.switch(key)
    defaults: dict[str, Value] = {
        "db": str(nothing_chosen.db),
        "tz": str(nothing_chosen.zone),
        "lang": language(),
        "brief_size": nothing_chosen.brief_size,
    }
    return defaults.get(key)


def _typed(key: str, value: str) -> Value:
    if key in NUMBER_KEYS:
        return coerce.integer(key, value)
    if key in SWITCH_KEYS:
        return coerce.boolean(key, value)
    return value


def _spelled(value: Value | None) -> str:
    if isinstance(value, bool | int):
        return to_json(value)
    return escape(value or "")


def _print_problems(settings: Settings) -> bool:
    """Print what is wrong with the settings, and tell whether anything is."""
    problems = []
    if settings.file_refusal:
        problems.append(settings.file_refusal)
    for key, choice in settings.chosen.items():
        try:
            _refuse_bad_value(key, choice)
        except DomainError as error:
            problems.append(error)
    for problem in problems:
        print(problem, file=sys.stderr)
    return bool(problems)


def _refuse_bad_value(key: str, choice: Choice) -> None:
    name = choice.name(key)
    if key in ("tz", *SWITCH_KEYS, *NUMBER_KEYS):
        Settings({key: choice}).check(key)
    elif key == "project":
        coerce.trimmed(name, choice.value)
    elif key == "db" and _is_folder(choice.value):
        raise refused(
            "invalid_argument",
            "`{name}` cannot be {value}, which is a folder. Give a file's name, such as memory.db "
            "inside it.",
            name=name,
            value=choice.value,
        )
    elif key == "vault" and not _is_folder(choice.value):
        raise refused(
            "invalid_argument",
            "`{name}` cannot be {value}, which is not a folder. Give the folder that holds the "
            "notes.",
            name=name,
            value=choice.value,
        )


def _is_folder(path: str) -> bool:
    return os.path.isdir(os.path.expanduser(path))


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
        raise phrases.SETTING_NOT_TEXT(key=key, path=settings_file())
    if key == "lang" and not language_named(value):
        raise phrases.UNKNOWN_LANGUAGE(name=key, value=value)
    _refuse_bad_value(key, Choice(value, origin=key))
    return _typed(key, value)


def _store(key: str, value: Value | None) -> bool:
    """Set the key, or with None remove it, and keep the rest of the file.

    Returns False if there was nothing to remove.
    """
    import tomlkit  # loaded late, because showing does without it
    from tomlkit.exceptions import TOMLKitError

    path = expand(settings_file())  # a link, as into a folder of dotfiles, stays a link
    try:
        document = tomlkit.parse(decode(path.read_bytes()))
    except FileNotFoundError:
        document = tomlkit.document()
    except UnicodeError:
        raise phrases.NOT_UTF_8(path=settings_file()) from None
    except (OSError, ValueError, TOMLKitError) as error:
        reason = getattr(error, "strerror", error)
        raise phrases.SETTINGS_BROKEN(path=settings_file(), reason=reason) from None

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
            path=settings_file(),
            reason=error.strerror,
        ) from None
    return True
