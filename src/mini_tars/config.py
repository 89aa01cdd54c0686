"""The user's settings, from flags, environment variables and the settings file, in that order of
precedence.

An empty value is unset, and a bad one is refused by name where it is used.
"""

import os
import tomllib
from collections.abc import Mapping
from datetime import datetime, tzinfo
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from mini_tars.common import coerce, environment, folders
from mini_tars.common.paths import expand
from mini_tars.common.text import decode
from mini_tars.errors import DomainError
from mini_tars.messages import language_named, phrases, refused, say

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765
DEFAULT_BRIEF_SIZE = 8_000  # characters
# for a machine on UTC, which is taken for a server, whose zone is nobody's
SERVERS_ZONE = "America/Sao_Paulo"
LOCAL_ZONE = "local"
_OTHER_NAMES_OF_UTC = ("GMT", "GMT0", "GMT+0", "GMT-0", "Greenwich")

VARIABLES = {
    "db": "MINI_TARS_DB",
    "project": "MINI_TARS_PROJECT",
    "tz": "MINI_TARS_TZ",
    "lang": "MINI_TARS_LANG",
    "host": "MINI_TARS_HOST",
    "port": "MINI_TARS_PORT",
    "token": "MINI_TARS_TOKEN",
    "allow_secrets": "MINI_TARS_ALLOW_SECRETS",
    "backups": "MINI_TARS_BACKUPS",
    "brief_size": "MINI_TARS_BRIEF_SIZE",
    "guards": "MINI_TARS_GUARDS",
    "vault": "VAULT_PATH",
    "vault_read_only": "VAULT_READ_ONLY",
    "vault_auto_push": "VAULT_AUTO_PUSH",
}
_SECOND_VARIABLES = {"lang": "VAULT_LANG"}

FILE_KEYS = (
    "db",
    "project",
    "tz",
    "lang",
    "backups",
    "brief_size",
    "guards",
    "vault",
    "vault_read_only",
    "vault_auto_push",
)
PATH_KEYS = ("db", "vault")
SWITCH_KEYS = ("backups", "guards", "vault_read_only", "vault_auto_push")
NUMBER_KEYS = ("brief_size",)
_ON_BY_DEFAULT = ("backups", "guards")
_OF_THE_API = ("tz", "allow_secrets", "backups")


class Choice(NamedTuple):
    """A setting's value as text, and where it was set."""

    value: str
    origin: str  # the flag, the variable or the file's path

    @property
    def from_file(self) -> bool:
        return os.path.isabs(self.origin)

    def name(self, key: str) -> str:
        """Return the name that a refusal gives the setting: its flag, its variable, or its key in
        the file.
        """
        return say("{key} ({path})", key=key, path=self.origin) if self.from_file else self.origin


class Settings(NamedTuple):
    """The values that the user chose, as text.

    Each is checked and converted, or given its default, when it is used.
    """

    chosen: Mapping[str, Choice]  # by key; what is at its default is absent
    file_refusal: DomainError | None = None

    @staticmethod
    def read(flags: Mapping[str, object] | None = None) -> "Settings":
        """Read all the settings.

        Only using a value raises, so that `config` and `doctor` can run on a broken file.
        """
        stored, refusal = _read_file()
        return Settings(stored | _given(flags or {}), refusal)

    @staticmethod
    def from_variables() -> "Settings":
        """Read only the variables that the Python API follows: the user's file does not steer an
        embedding program.
        """
        return Settings({key: choice for key, choice in _given({}).items() if key in _OF_THE_API})

    def choice(self, key: str) -> Choice | None:
        """Return what was chosen for `key`, or None. Raise if the settings file is broken."""
        # A default in place of what a broken file meant could be the wrong database, or a writable
        # vault.
        # The language is exempt, because it is needed to say so.
        if self.file_refusal and key != "lang":
            raise self.file_refusal
        return self.chosen.get(key)

    def text(self, key: str) -> str | None:
        return choice.value if (choice := self.choice(key)) else None

    def switch(self, key: str) -> bool:
        choice = self.choice(key)
        return coerce.boolean(choice.name(key), choice.value) if choice else key in _ON_BY_DEFAULT

    def check_for_opening(self) -> None:
        """Refuse a bad value of any setting that opening the memory uses."""
        self.switch("allow_secrets")
        self.switch("backups")
        if choice := self.choice("tz"):
            _zone_named(choice)

    @property
    def db(self) -> Path:
        return expand(chosen) if (chosen := self.text("db")) else folders.data() / "memory.db"

    @property
    def zone(self) -> tzinfo:
        choice = self.choice("tz")
        return _zone_named(choice) if choice else default_zone()

    @property
    def host(self) -> str:
        return (self.text("host") or DEFAULT_HOST).strip("[]")

    @property
    def port(self) -> int:
        return self._number("port", DEFAULT_PORT, 1, 65_535)

    @property
    def brief_size(self) -> int:
        return self._number("brief_size", DEFAULT_BRIEF_SIZE, 500, 9_500)

    def _number(self, key: str, default: int, least: int, most: int) -> int:
        if not (choice := self.choice(key)):
            return default
        if not least <= (number := coerce.integer(choice.name(key), choice.value)) <= most:
            raise phrases.OUT_OF_RANGE(name=choice.name(key), least=least, most=most)
        return number

    @property
    def token(self) -> str | None:
        return self.text("token")

    @property
    def allow_secrets(self) -> bool:
        return self.switch("allow_secrets")

    @property
    def backups(self) -> bool:
        return self.switch("backups")

    @property
    def guards(self) -> bool:
        return self.switch("guards")

    @property
    def vault(self) -> Path | None:
        return expand(chosen) if (chosen := self.text("vault")) else None

    @property
    def vault_read_only(self) -> bool:
        return self.switch("vault_read_only")

    @property
    def vault_auto_push(self) -> bool:
        return self.switch("vault_auto_push")


def file_path() -> Path:
    return folders.config() / "config.toml"


def _given(flags: Mapping[str, object]) -> dict[str, Choice]:
    chosen = {}
    for key, variable in VARIABLES.items():
        variables = (variable, _SECOND_VARIABLES.get(key, variable))
        for value, origin in (
            (flags.get(key), f"--{key}"),
            *((environment.variables().get(name), name) for name in variables),
        ):
            if isinstance(value, str) and value.strip():
                chosen[key] = Choice(value.strip(), origin)
                break
    return chosen


def _read_file() -> tuple[dict[str, Choice], DomainError | None]:
    """Return the settings file's entries that can be read, and what is wrong with the file, if
    anything.
    """
    path = file_path()
    if not path.is_absolute():  # there is no home folder, and the working directory is not one
        return {}, None
    try:
        entries = tomllib.loads(decode(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}, None
    except UnicodeError:
        return {}, phrases.NOT_UTF_8(path=path)
    except (OSError, ValueError, RecursionError) as error:
        return {}, phrases.SETTINGS_BROKEN(path=path, reason=getattr(error, "strerror", error))
    stored, refusal = {}, None
    for key, entry in entries.items():
        value = str(entry).strip()
        if key not in FILE_KEYS:
            refusal = refused(
                "invalid_argument",
                "{path} has the unknown key `{key}`. Remove it with `mini-tars config --unset "
                "KEY`; the keys are {keys}.",
                path=path,
                key=key,
                keys=", ".join(FILE_KEYS),
            )
        elif key not in SWITCH_KEYS + NUMBER_KEYS and (
            not isinstance(entry, str) or any(each < " " for each in value)
        ):
            # A control character is what "C:\temp" becomes between double quotes.
            refusal = phrases.SETTING_NOT_TEXT(path=path, key=key)
            stored[key] = Choice(value, str(path))
        elif key == "lang" and value and not language_named(value):
            stored[key] = Choice(value, str(path))
            refusal = phrases.UNKNOWN_LANGUAGE(name=stored[key].name(key), value=value)
        elif value:
            stored[key] = Choice(
                str(path.parent / environment.with_home(value)) if key in PATH_KEYS else value,
                str(path),
            )
    return stored, refusal


def default_zone() -> tzinfo:
    """Return the zone of a user who has set none."""
    # `TZ` may hold an offset, which has no name
    zone = environment.named_zone() or environment.present_offset()
    is_on_utc = (
        datetime.now(zone).tzname() == "UTC"
        or str(zone).removeprefix("Etc/") in _OTHER_NAMES_OF_UTC
    )
    return ZoneInfo(SERVERS_ZONE) if is_on_utc else zone


def _zone_named(choice: Choice) -> tzinfo:
    if choice.value.lower() == LOCAL_ZONE:
        if zone := environment.named_zone():
            return zone
        raise refused(
            "invalid_argument",
            "`{name}` is `local`, but this machine's time zone cannot be found. Use a name such "
            "as Europe/Lisbon.",
            name=choice.name("tz"),
        )
    try:
        return ZoneInfo(choice.value)
    except (KeyError, ValueError, OSError):
        if choice.origin == VARIABLES["tz"]:
            raise refused(
                "invalid_argument",
                'MINI_TARS_TZ is "{value}", which is not a time zone. Use a name such as '
                "Europe/Lisbon.",
                value=choice.value,
            ) from None
        raise refused(
            "invalid_argument",
            '`{name}` is "{value}", which is not a time zone. Use `local`, or a name such as '
            "Europe/Lisbon.",
            name=choice.name("tz"),
            value=choice.value,
        ) from None
