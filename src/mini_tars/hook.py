"""The command `mini-tars-hook`, which hands a client's event to a server, or answers it itself.

It runs before and after every tool call, so it loads the standard library alone until it has to
answer.
"""

import json
import os
import sys
import threading
import time
from itertools import pairwise
from queue import Empty, SimpleQueue

from mini_tars.common import channel

_MAX_EVENT_BYTES = 32 * 2**20
_GIVE_UP_SECONDS = 9  # clients give a hook ten
_SERVER_SECONDS = 6  # for a server that says that it is working

# These stand in place of a server's message.
_ABSENT = b"-absent"
_BROKEN = b"-broken"


def main() -> None:
    """Run `mini-tars-hook [--KEY VALUE]...`.

    It exits 0, and in time: a client may take anything else for a denial.
    """
    alarm = threading.Timer(_GIVE_UP_SECONDS, _give_up)
    alarm.daemon = True
    alarm.start()
    answer_the_event()


def answer_the_event() -> None:
    """Read the event on standard input, and print the answer. After any fault, say nothing."""
    words = sys.argv[1:]
    event = b""
    abandoned: list[str] = []
    try:
        event = _standard_input()
        answer = answer_from_a_server(words, event, abandoned)
        if answer is None:
            answer = _own_answer(words, event, abandoned)
    except BaseException:  # `doctor` finds a hook that has no answer
        answer = None
    _print(answer or _silence(words, event))


def _give_up() -> None:
    _print(_silence(sys.argv[1:], b""))
    os._exit(0)


def _silence(words: list[str], event: bytes) -> bytes:
    """Return the output that says nothing.

    Some releases of Cursor take an empty one for a denial.
    """
    is_cursor = ("--client", "cursor") in pairwise(words) or b'"cursor_version":' in event
    return b"{}" if is_cursor else b""


def answer_from_a_server(words: list[str], event: bytes, abandoned: list[str]) -> bytes | None:
    """Return a running server's answer, or None.

    Each attempt has a name. Those that a server may have taken up and did not finish are added to
    `abandoned`, and whoever answers in the end cancels what they recorded.
    """
    folder = _working_folder()
    for server in channel.announcements(_named_database(words), folder):
        attempt = os.urandom(4).hex()
        header = {
            "words": words,
            "variables": dict(os.environ),
            "folder": folder,
            "attempt": attempt,
            "abandoned": abandoned,
            "sent_at": time.time(),
        }
        request = json.dumps(header).encode() + b"\n" + event
        reply = _reply_of(server, request)
        if reply is None:
            abandoned.append(attempt)
            open(server + channel.SKIPPED, "wb").close()  # so that no later hook waits for it
            return None
        if reply == _ABSENT:
            channel.withdraw(server)
        elif reply == _BROKEN:
            abandoned.append(attempt)
        elif reply.startswith(channel.ANSWER):
            return reply.removeprefix(channel.ANSWER)
    return None


def _reply_of(server: str, request: bytes) -> bytes | None:
    """Return a server's last message, or None if it kept us waiting.

    A thread talks to it, since any step may block.
    """
    messages: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_converse, args=(server, request, messages), daemon=True).start()
    deadline = time.monotonic() + _SERVER_SECONDS
    while time.monotonic() < deadline:
        try:
            message = messages.get(timeout=channel.SILENCE_SECONDS)
        except Empty:
            return None
        if message != channel.WORKING:
            return message
    return None


def _converse(server: str, request: bytes, messages: SimpleQueue[bytes]) -> None:
    """Send a server the request, and put each of its messages in the queue."""
    try:
        connection = channel.connect(server)
    except (ConnectionRefusedError, FileNotFoundError):  # it was killed, and left its announcement
        messages.put(_ABSENT)
        return
    except Exception:
        messages.put(channel.NOT_MINE)
        return
    try:
        connection.send_bytes(request)
        message = channel.WORKING
        while message == channel.WORKING:
            message = connection.recv_bytes()
            messages.put(message)
    except (OSError, EOFError):
        messages.put(_BROKEN)
    finally:
        connection.close()


def _own_answer(words: list[str], event: bytes, abandoned: list[str]) -> bytes:
    # NumPy would start a thread for each core, and never use it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from mini_tars.assistants import answering

    request = answering.Request(words, event, abandoned=abandoned)
    return answering.answer_alone(request)


def _named_database(words: list[str]) -> str | None:
    """Return the database, if the flag or the variable plainly names it.

    The servers of other databases then need not be asked.
    """
    if any(word.startswith("--db=") for word in words):
        return None
    if "--db" in words[:-1]:
        path = words[words.index("--db") + 1]
    else:
        path = os.environ.get("MINI_TARS_DB", "")
    return os.path.realpath(path) if os.path.isabs(path) else None


def _working_folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # it has been deleted
        return os.path.expanduser("~")


def _standard_input() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        return b""
    return sys.stdin.buffer.read(_MAX_EVENT_BYTES)


def _print(answer: bytes) -> None:
    """Print unbuffered, so that a client that has left cannot make Python fail as it exits."""
    if not answer or sys.stdout is None:
        return
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            output.write(answer + b"\n")
    except OSError:  # it has left
        return


if __name__ == "__main__":
    main()
