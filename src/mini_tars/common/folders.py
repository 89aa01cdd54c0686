"""The user's folders for mini-tars: those of `platformdirs`, which is too slow to import before every prompt."""

import os
import sys
from pathlib import Path

_NAME = "mini-tars"
_CSIDL_LOCAL_APPDATA = 28


def data() -> Path:
    return _folder("XDG_DATA_HOME", linux="~/.local/share", macos="~/Library/Application Support")


def config() -> Path:
    return _folder("XDG_CONFIG_HOME", linux="~/.config", macos="~/Library/Application Support")


def cache() -> Path:
    return _folder("XDG_CACHE_HOME", linux="~/.cache", macos="~/Library/Caches", inside_on_windows="Cache")


def _folder(variable: str, *, linux: str, macos: str, inside_on_windows: str = "") -> Path:
    if sys.platform == "win32":
        return (_named_by("WIN_PD_OVERRIDE_LOCAL_APPDATA") or _local_app_data()) / _NAME / inside_on_windows
    usual = macos if sys.platform == "darwin" else linux
    return (_named_by(variable) or Path(os.path.expanduser(usual))) / _NAME


def _named_by(variable: str) -> Path | None:
    """A relative path does not count: it would lead into whichever repository the process started in."""
    path = Path(os.environ.get(variable, "").strip())
    return path if path.is_absolute() else None


if sys.platform == "win32":

    def _local_app_data() -> Path:
        """Asked of the system, since a client may not pass LOCALAPPDATA on."""
        import ctypes

        found = ctypes.create_unicode_buffer(1024)
        ctypes.oledll.shell32.SHGetFolderPathW(None, _CSIDL_LOCAL_APPDATA, None, 0, found)
        return Path(found.value)
