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
# More is held, so that a secret which begins in the part that is given is still whole.
_LONGEST_HELD = 4 * LONGEST


class Said(NamedTuple):
    """One prompt. Of two, the later one is the greater."""

    at: str  # a timestamp
    order: int  # in which it was read
    client: str
    text: str
    times: int = 1


class Past(NamedTuple):
    """A portion of the prompts, and how many different ones there are in all."""

    said: list[Said]
    total: int
    gave_nothing: list[str]  # clients that have transcripts, but no prompt of this repository


def gather(folder: Path, clients: Sequence[str], *, since: str, offset: int, most: int) -> Past:
    """Return up to `most` prompts from `offset` on, with their secrets masked."""
    is_here = cache(partial(_is_in_the_repository_of, folder))
    needed = offset + most
    newest: dict[int, Said] = {}  # by a hash of the wording
    times: Counter[int] = Counter()
    gave_nothing = []
    for client in clients:
        files = transcripts.files_of(client)
        gave_any = False
        for said in _said_in(files, client, is_here):
            gave_any = True
            if said.at < since:
                continue
            wording = _hash_of_wording(said.text)
            times[wording] += 1
            held = said._replace(text=said.text[:_LONGEST_HELD])
            if wording not in newest or held > newest[wording]:
                newest[wording] = held
            if len(newest) > 2 * needed:
                newest = dict(_newest_first(newest, needed))
        if files and not gave_any:
            gave_nothing.append(client)

    portion = []
    for wording, said in _newest_first(newest, needed)[offset:]:
        masked = secrets.masked(readable(said.text))
        portion.append(said._replace(text=shorten(masked, LONGEST), times=times[wording]))
    return Past(portion, len(times), gave_nothing)


def _hash_of_wording(text: str) -> int:
    """Return a hash in which case, spacing and a last full stop make no difference."""
    words = text.casefold().split()
    return hash(" ".join(words).rstrip(".!"))


def _newest_first(by_wording: dict[int, Said], count: int) -> list[tuple[int, Said]]:
    return heapq.nlargest(count, by_wording.items(), key=lambda item: item[1])


def _said_in(files: Sequence[Path], client: str, is_here: transcripts.IsHere) -> Iterator[Said]:
    """Yield each prompt that has some prose, once however many files have a copy of it."""
    read = transcripts.BY_CLIENT[client].read
    seen: set[int] = set()
    for file in files:
        for typed in read(file, is_here):
            prose = prose_of(typed.text)
            identity = hash((str(typed.id or file), str(typed.at), prose))
            if prose and identity not in seen:
                seen.add(identity)
                yield Said(_timestamp(typed.at, file), order=len(seen), client=client, text=prose)


def _timestamp(stated: object, file: Path) -> str:
    """Return a prompt's time, or its file's where the record gives none that can be read."""
    try:
        return dates.timestamp(dates.read_moment(str(stated)))
    except (ValueError, OverflowError):
        modified = datetime.fromtimestamp(file.stat().st_mtime, UTC)
        return dates.timestamp(modified)


def _is_in_the_repository_of(folder: Path, recorded_path: str) -> bool:
    """Tell whether a conversation's folder is in the repository of `folder`, in any worktree.

    Outside a repository, it must be that very folder.
    """
    if not os.path.isabs(recorded_path) or "\0" in recorded_path:
        return False
    recorded_folder = expand(recorded_path)
    ours = repositories.around(folder)
    theirs = repositories.around(recorded_folder)
    if not ours.root:
        return recorded_folder == folder
    return theirs.main_root == ours.main_root
