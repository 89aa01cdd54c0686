"""The user's settings: from flags, else from environment variables, else from the settings file.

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
from mini_tars.messages import Refusal, language_named, phrases, refused, say

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765
DEFAULT_BRIEF_SIZE = 8_000  # characters
# The default on a machine that is on UTC. That is taken for a server, whose zone is nobody's.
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
_API_KEYS = ("tz", "allow_secrets", "backups")
_RANGES = {"port": (1, 65_535), "brief_size": (500, 9_500)}

_UNKNOWN_KEY = Refusal(
    "invalid_argument",
    "{path} has the unknown key `{key}`. Remove it with `mini-tars config --unset KEY`; the keys "
    "are {keys}.",
)


class Choice(NamedTuple):
    """A setting's value as text, and where it was set."""

    value: str
    origin: str  # the flag, the variable or the file's path

    @property
    def from_file(self) -> bool:
        return os.path.isabs(self.origin)

    def name(self, key: str) -> str:
        """Return what a refusal calls the setting: its flag, its variable, or its key and file."""
        if self.from_file:
            return say("{key} ({path})", key=key, path=self.origin)
        return self.origin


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
        return Settings(stored | _from_flags_and_variables(flags or {}), refusal)

    @staticmethod
    def from_variables() -> "Settings":
        """Read only the variables that the Python API follows.

        The user's file does not steer an embedding program.
        """
        chosen = _from_flags_and_variables({})
        return Settings({key: choice for key, choice in chosen.items() if key in _API_KEYS})

    def choice(self, key: str) -> Choice | None:
        """Return what was chosen for `key`, or None. Raise if the settings file is broken."""
        # A default in place of what a broken file meant could be the wrong database, or a writable
        # vault. The language is exempt, because it is needed to say so.
        if self.file_refusal and key != "lang":
            raise self.file_refusal
        return self.chosen.get(key)

    def text(self, key: str) -> str | None:
        choice = self.choice(key)
        return choice.value if choice else None

    def switch(self, key: str) -> bool:
        choice = self.choice(key)
        if not choice:
            return key in _ON_BY_DEFAULT
        return coerce.boolean(choice.name(key), choice.value)

    def check(self, *keys: str) -> None:
        """Refuse a bad value of any of these settings. Each is `tz`, a number or a switch."""
        for key in keys:
            choice = self.choice(key)
            if not choice:
                continue
            if key == "tz":
                _zone_named(choice)
            elif key in _RANGES:
                _number(key, choice)
            else:
                coerce.boolean(choice.name(key), choice.value)

    def check_for_opening(self) -> None:
        """Refuse a bad value of any setting that opening the memory uses."""
        self.check("allow_secrets", "backups", "tz")

    @property
    def db(self) -> Path:
        path = self.text("db")
        return expand(path) if path else folders.data() / "memory.db"

    @property
    def zone(self) -> tzinfo:
        choice = self.choice("tz")
        return _zone_named(choice) if choice else default_zone()

    @property
    def host(self) -> str:
        host = self.text("host") or DEFAULT_HOST
        return host.strip("[]")  # which an IPv6 address has in a URL

    @property
    def port(self) -> int:
        choice = self.choice("port")
        return _number("port", choice) if choice else DEFAULT_PORT

    @property
    def brief_size(self) -> int:
        choice = self.choice("brief_size")
        return _number("brief_size", choice) if choice else DEFAULT_BRIEF_SIZE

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
        path = self.text("vault")
        return expand(path) if path else None

    @property
    def vault_read_only(self) -> bool:
        return self.switch("vault_read_only")

    @property
    def vault_auto_push(self) -> bool:
        return self.switch("vault_auto_push")


def settings_file() -> Path:
    return folders.config() / "config.toml"


def _from_flags_and_variables(flags: Mapping[str, object]) -> dict[str, Choice]:
    variables = environment.variables()
    chosen = {}
    for key, variable in VARIABLES.items():
        by_precedence = {f"--{key}": flags.get(key), variable: variables.get(variable)}
        if key in _SECOND_VARIABLES:
            second = _SECOND_VARIABLES[key]
            by_precedence[second] = variables.get(second)
        for origin, value in by_precedence.items():
            if isinstance(value, str) and value.strip():
                chosen[key] = Choice(value.strip(), origin)
                break
    return chosen


def _read_file() -> tuple[dict[str, Choice], DomainError | None]:
    """Return what can be read of the settings file, and what is wrong with it, if anything."""
    path = settings_file()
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
    return _choices_in(entries, path)


def _choices_in(
    entries: Mapping[str, object], path: Path
) -> tuple[dict[str, Choice], DomainError | None]:
    """Return the choices that the file's entries make, and the refusal of the last bad one."""
    chosen = {}
    refusal = None
    for key, entry in entries.items():
        if key not in FILE_KEYS:
            refusal = _UNKNOWN_KEY(path=path, key=key, keys=", ".join(FILE_KEYS))
            continue
        value = str(entry).strip()
        must_be_text = key not in SWITCH_KEYS + NUMBER_KEYS
        if must_be_text and not _is_plain_text(entry):
            chosen[key] = Choice(value, str(path))
            refusal = phrases.SETTING_NOT_TEXT(path=path, key=key)
            continue
        if not value:
            continue
        if key in PATH_KEYS:
            value = str(path.parent / environment.with_home(value))
        chosen[key] = Choice(value, str(path))
        if key == "lang" and not language_named(value):
            refusal = phrases.UNKNOWN_LANGUAGE(name=chosen[key].name(key), value=value)
    return chosen, refusal


def _is_plain_text(entry: object) -> bool:
    # A control character is what "C:\temp" becomes between double quotes.
    return isinstance(entry, str) and all(character >= " " for character in entry.strip())


def _number(key: str, choice: Choice) -> int:
    least, most = _RANGES[key]
    number = coerce.integer(choice.name(key), choice.value)
    if not least <= number <= most:
        raise phrases.OUT_OF_RANGE(name=choice.name(key), least=least, most=most)
    return number


def default_zone() -> tzinfo:
    """Return the zone of a user who has set none."""
    # `TZ` may hold an offset, which has no name.
    zone = environment.named_zone() or environment.present_offset()
    return ZoneInfo(SERVERS_ZONE) if _is_utc(zone) else zone


def _is_utc(zone: tzinfo) -> bool:
    name = str(zone).removeprefix("Etc/")
    return datetime.now(zone).tzname() == "UTC" or name in _OTHER_NAMES_OF_UTC


def _zone_named(choice: Choice) -> tzinfo:
    if choice.value.lower() == LOCAL_ZONE:
        zone = environment.named_zone()
        if zone:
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
