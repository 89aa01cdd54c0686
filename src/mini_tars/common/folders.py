"""The user's data, settings and cache folders for mini-tars."""

from pathlib import Path

from platformdirs import PlatformDirs

_FOLDERS = PlatformDirs("mini-tars", appauthor=False)


def data() -> Path:
    return _FOLDERS.user_data_path


def config() -> Path:
    return _FOLDERS.user_config_path


def cache() -> Path:
    return _FOLDERS.user_cache_path
