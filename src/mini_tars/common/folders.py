"""The user's data, settings and cache folders for mini-tars."""

from pathlib import Path

from mini_tars.common import environment


def data() -> Path:
    return Path(environment.folder("data"))


def config() -> Path:
    return Path(environment.folder("config"))


def cache() -> Path:
    return Path(environment.folder("cache"))
