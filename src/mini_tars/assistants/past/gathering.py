"""One repository's past prompts, newest first, each wording once.

Only those that may be wanted are held in memory.
"""

import heapq
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from mini_tars.assistants.past import transcripts
from mini_tars.assistants.past.prose import prose_of
from mini_tars.common import dates, repositories
from mini_tars.common.paths import expand
from mini_tars.common.text import readable, shorten
from mini_tars.facts import secrets

LONGEST = 1_500  # characters of one prompt
# so that a secret which begins in the part that is given is still whole
_LONGEST_HELD = 4 * LONGEST


class Said(NamedTuple):
    at: str  # a timestamp
    order: int  # in which it was read
    client: str
    text: str
    times: int = 1


class Past(NamedTuple):
    said: list[Said]
    total: int
    # clients that have transcripts, and no prompt of this repository in them
    gave_nothing: list[str]


def gather(folder: Path, clients: Sequence[str], *, since: str, offset: int, most: int) -> Past:
    """Return up to `most` prompts from `offset` on, with their secrets masked."""
    is_here = cache(partial(_is_in_the_repository_of, folder))
    newest: dict[int, Said] = {}  # by a hash of the wording
    times: Counter[int] = Counter()
    gave_nothing = []
    for client in clients:
        files, is_silent = transcripts.files_of(client), True
        for said in _said_in(files, client, is_here):
            is_silent = False
            if said.at < since:
                continue
            wording = hash(" ".join(said.text.casefold().split()).rstrip(".!"))
            times[wording] += 1
            held = said._replace(text=said.text[:_LONGEST_HELD])
            newest[wording] = max(held, newest.get(wording, held))
            if len(newest) > 2 * (offset + most):
                newest = _newest_of(newest, offset + most)
        if files and is_silent:
            gave_nothing.append(client)
    wanted = list(_newest_of(newest, offset + most).items())[offset:]
    portion = [
        said._replace(text=_fit_to_give(said.text), times=times[wording])
        for wording, said in wanted
    ]
    return Past(portion, len(times), gave_nothing)


def _newest_of(said: dict[int, Said], count: int) -> dict[int, Said]:
    return dict(heapq.nlargest(count, said.items(), key=lambda item: item[1]))


def _fit_to_give(text: str) -> str:
    return shorten(secrets.masked(readable(text)), LONGEST)


def _said_in(files: Sequence[Path], client: str, is_here: transcripts.IsHere) -> Iterator[Said]:
    """Yield each prompt that has some prose, once however many files have a copy of it."""
    seen: set[int] = set()
    for file in files:
        for typed in transcripts.BY_CLIENT[client].read(file, is_here):
            prose = prose_of(typed.text)
            identity = hash((str(typed.id or file), str(typed.at), prose))
            if prose and identity not in seen:
                seen.add(identity)
                yield Said(_timestamp(typed.at, file), len(seen), client, prose)


def _timestamp(stated: object, file: Path) -> str:
    """Return a prompt's time, or its file's where the record gives none that can be read."""
    try:
        return dates.timestamp(dates.read_moment(str(stated)))
    except (ValueError, OverflowError):
        return dates.timestamp(datetime.fromtimestamp(file.stat().st_mtime, UTC))


def _is_in_the_repository_of(folder: Path, other: str) -> bool:
    """Tell whether a conversation was in this repository or one of its worktrees, or in this very
    plain folder.
    """
    if not os.path.isabs(other) or "\0" in other:
        return False
    ours, theirs = repositories.around(folder), repositories.around(expand(other))
    return theirs.main_root == ours.main_root if ours.root else expand(other) == folder
