"""Noticing that Gemini CLI has compressed a conversation by itself.

It sends no event, but rewrites its transcript.
"""

import os
import re
import zlib

from mini_tars.assistants.session import Session

_MOST_BYTES = 16 * 2**20  # that are read at once, from the end
_SUMMARY = rb'(?m)^\{"\$set":\{"messages":.*?<state_snapshot>((?:[^"\\]|\\.)*+)'


def has_happened(transcript: str, session: Session) -> bool:
    """Tell whether the transcript has gained a summary that is new, since the conversation last
    looked.
    """
    read_up_to, last_summary = session.bookmark()
    if not os.path.isfile(transcript):
        return False
    try:
        with open(transcript, "rb") as file:
            file.seek(max(read_up_to, os.path.getsize(transcript) - _MOST_BYTES))
            summaries = re.findall(_SUMMARY, file.read(_MOST_BYTES))
            position = file.tell()
    except OSError:
        return False
    summary = zlib.crc32(summaries[-1]) if summaries else last_summary
    session.set_bookmark(position, summary)
    return summary != last_summary
