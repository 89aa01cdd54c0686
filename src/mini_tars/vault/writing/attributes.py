"""Copying a file's mode, extended attributes and creation time to its replacement, as far as the
system allows.
"""

import ctypes
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path


def carry_over(original: Path, replacement: Path) -> None:
    for copy in (_copy_system_attributes, shutil.copymode):
        with suppress(OSError):  # some file systems have neither
            copy(original, replacement)


if sys.platform == "win32":

    def _copy_system_attributes(original: Path, replacement: Path) -> None:
        """Copy the creation time."""
        import msvcrt

        status = original.stat()
        since_1970 = getattr(status, "st_birthtime_ns", status.st_ctime_ns)
        # in steps of 100 ns
        since_1601 = ctypes.c_uint64(since_1970 // 100 + 116_444_736_000_000_000)
        with replacement.open("r+b") as file:
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(file.fileno()))
            ctypes.windll.kernel32.SetFileTime(handle, ctypes.byref(since_1601), None, None)

elif sys.platform == "darwin":
    _COPYFILE_ACL, _COPYFILE_XATTR = 1, 4

    def _copy_system_attributes(original: Path, replacement: Path) -> None:
        """Copy the extended attributes, such as Finder's tags, and the creation time."""
        what = _COPYFILE_ACL | _COPYFILE_XATTR
        ctypes.CDLL(None).copyfile(os.fsencode(original), os.fsencode(replacement), None, what)
        # A modification time from before a file's creation takes the creation time back with it,
        # and there it stays.
        created = original.stat().st_birthtime
        os.utime(replacement, (created, created))
        os.utime(replacement)

else:

    def _copy_system_attributes(original: Path, replacement: Path) -> None:
        """Copy the extended attributes. Linux has no call that sets a creation time."""
        for name in os.listxattr(original) if hasattr(os, "listxattr") else ():
            with suppress(OSError):  # some are the administrator's alone
                os.setxattr(replacement, name, os.getxattr(original, name))
