"""Settings. A flag beats its variable, an empty variable is unset, and a bad value is refused by name."""

import os
from pathlib import Path
from zoneinfo import ZoneInfo

from mini_tars.common import coerce
from mini_tars.messages import refusals

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765
DEFAULT_ZONE = "America/Sao_Paulo"


def setting(variable: str, flag: str | None = None) -> str | None:
    return (flag or "").strip() or os.environ.get(variable, "").strip() or None


def expand(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def database_path(flag: str | None = None) -> Path:
    if chosen := setting("MINI_TARS_DB", flag):
        return expand(chosen)
    import platformdirs  # here, so that a hook with a configured database does not pay for it

    return platformdirs.user_data_path("mini-tars", appauthor=False) / "memory.db"


def zone() -> ZoneInfo:
    name = setting("MINI_TARS_TZ") or DEFAULT_ZONE
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise refusals.UNKNOWN_ZONE(value=name) from None


def host(flag: str | None = None) -> str:
    return (setting("MINI_TARS_HOST", flag) or DEFAULT_HOST).strip("[]")


def port(flag: str | None = None) -> int:
    name = "--port" if flag else "MINI_TARS_PORT"
    number = coerce.integer(name, setting("MINI_TARS_PORT", flag) or DEFAULT_PORT)
    if not 0 < number < 65536:
        raise refusals.OUT_OF_RANGE(name=name, least=1, most=65535)
    return number


def token() -> str | None:
    return setting("MINI_TARS_TOKEN")


def switch(variable: str) -> bool:
    return coerce.boolean(variable, setting(variable))


def allow_secrets() -> bool:
    return switch("MINI_TARS_ALLOW_SECRETS")


def vault_path(flag: str | None = None) -> Path | None:
    chosen = setting("VAULT_PATH", flag)
    return expand(chosen) if chosen else None
