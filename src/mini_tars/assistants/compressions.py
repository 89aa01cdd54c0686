"""Noticing that Gemini CLI has compressed a conversation by itself.

It sends no event, but rewrites its transcript.
"""

import os
import re
import zlib

from mini_tars.assistants.session import Session

_MOST_BYTES = 16 * 2**20  # that are read at once, from the end
_SUMMARY = rb"""(?mx)
    ^\{"\$set":\{"messages":    # a record that replaces all the messages
    .*? <state_snapshot>
    ( (?: [^"\\] | \\. )*+ )    # the rest of that JSON string
"""


def has_happened(transcript: str, session: Session) -> bool:
    """Tell whether the transcript has gained a new summary since the conversation last looked."""
    read_up_to, last_checksum = session.bookmark()
    if not os.path.isfile(transcript):
        return False
    try:
        with open(transcript, "rb") as file:
            start = max(read_up_to, os.path.getsize(transcript) - _MOST_BYTES)
            file.seek(start)
            unread = file.read(_MOST_BYTES)
            position = file.tell()
    except OSError:
        return False
    summaries = re.findall(_SUMMARY, unread)
    checksum = zlib.crc32(summaries[-1]) if summaries else last_checksum
    session.set_bookmark(position, checksum)
    return checksum != last_checksum
