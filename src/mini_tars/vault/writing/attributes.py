"""Copying a file's mode, extended attributes and creation time to its replacement."""

import ctypes
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path


def carry_over(original: Path, replacement: Path) -> None:
    """Copy as much as the system allows. Some file systems have neither attributes nor modes."""
    with suppress(OSError):
        _copy_system_attributes(original, replacement)
    with suppress(OSError):
        shutil.copymode(original, replacement)


if sys.platform == "win32":
    import msvcrt

    # Windows counts time in ticks of 100 ns, from the year 1601.
    _NS_PER_TICK = 100
    _TICKS_BEFORE_1970 = 116_444_736_000_000_000

    def _copy_system_attributes(original: Path, replacement: Path) -> None:
        """Copy the creation time."""
        status = original.stat()
        created_ns = getattr(status, "st_birthtime_ns", status.st_ctime_ns)
        created = ctypes.c_uint64(created_ns // _NS_PER_TICK + _TICKS_BEFORE_1970)
        with replacement.open("r+b") as file:
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(file.fileno()))
            ctypes.windll.kernel32.SetFileTime(handle, ctypes.byref(created), None, None)

elif sys.platform == "darwin":
    _COPYFILE_ACL = 1
    _COPYFILE_XATTR = 4

    def _copy_system_attributes(original: Path, replacement: Path) -> None:
        """Copy the extended attributes, such as Finder's tags, and the creation time."""
        flags = _COPYFILE_ACL | _COPYFILE_XATTR
        ctypes.CDLL(None).copyfile(os.fsencode(original), os.fsencode(replacement), None, flags)
        # A modification time from before a file's creation takes the creation time back with it,
        # and there it stays.
        created = original.stat().st_birthtime
        os.utime(replacement, (created, created))
        os.utime(replacement)

else:

    def _copy_system_attributes(original: Path, replacement: Path) -> None:
        """Copy the extended attributes. Linux has no call that sets a creation time."""
        if not hasattr(os, "listxattr"):
            return
        for name in os.listxattr(original):
            with suppress(OSError):  # some are the administrator's alone
                os.setxattr(replacement, name, os.getxattr(original, name))
