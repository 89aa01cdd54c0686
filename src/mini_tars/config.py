"""Settings. A flag beats its variable, an empty one is unset, and a bad value is refused by name where it is used."""

import os
from collections.abc import Mapping
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import coerce
from mini_tars.common.paths import expand
from mini_tars.messages import refusals

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765
DEFAULT_ZONE = "America/Sao_Paulo"

VARIABLES = {
    "db": "MINI_TARS_DB",
    "project": "MINI_TARS_PROJECT",
    "tz": "MINI_TARS_TZ",
    "host": "MINI_TARS_HOST",
    "port": "MINI_TARS_PORT",
    "token": "MINI_TARS_TOKEN",
    "allow_secrets": "MINI_TARS_ALLOW_SECRETS",
    "vault": "VAULT_PATH",
    "vault_read_only": "VAULT_READ_ONLY",
    "vault_auto_push": "VAULT_AUTO_PUSH",
}


class Choice(NamedTuple):
    value: str
    origin: str  # the flag or the variable


class Settings(NamedTuple):
    chosen: Mapping[str, Choice]  # by key; what is at its default is absent

    @staticmethod
    def read(flags: Mapping[str, object] | None = None) -> "Settings":
        chosen = {}
        for key, variable in VARIABLES.items():
            for value, origin in (((flags or {}).get(key), f"--{key}"), (os.environ.get(variable), variable)):
                if isinstance(value, str) and value.strip():
                    chosen[key] = Choice(value.strip(), origin)
                    break
        return Settings(chosen)

    def text(self, key: str) -> str | None:
        return self.chosen[key].value if key in self.chosen else None

    def switch(self, key: str) -> bool:
        return key in self.chosen and coerce.boolean(self.chosen[key].origin, self.chosen[key].value)

    @property
    def db(self) -> Path:
        if chosen := self.text("db"):
            return expand(chosen)
        import platformdirs  # here, so that a hook with a configured database does not pay for it

        return platformdirs.user_data_path("mini-tars", appauthor=False) / "memory.db"

    @property
    def zone(self) -> tzinfo:
        from zoneinfo import ZoneInfo

        name = self.text("tz") or DEFAULT_ZONE
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise refusals.UNKNOWN_ZONE(value=name) from None

    @property
    def host(self) -> str:
        return (self.text("host") or DEFAULT_HOST).strip("[]")

    @property
    def port(self) -> int:
        if not (choice := self.chosen.get("port")):
            return DEFAULT_PORT
        if not 0 < (number := coerce.integer(choice.origin, choice.value)) < 65536:
            raise refusals.OUT_OF_RANGE(name=choice.origin, least=1, most=65535)
        return number

    @property
    def token(self) -> str | None:
        return self.text("token")

    @property
    def allow_secrets(self) -> bool:
        return self.switch("allow_secrets")

    @property
    def vault(self) -> Path | None:
        return expand(chosen) if (chosen := self.text("vault")) else None

    @property
    def vault_read_only(self) -> bool:
        return self.switch("vault_read_only")

    @property
    def vault_auto_push(self) -> bool:
        return self.switch("vault_auto_push")
