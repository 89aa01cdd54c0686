"""A unified diff, in time proportional to the texts. `difflib`'s own matching is quadratic."""

import difflib
from collections.abc import Iterator

_WINDOW = 4000  # lines compared at once; a longer run of changes is more than an answer shows


def hunks(old_text: str, new_text: str) -> Iterator[str]:
    """Yield the diff's lines, each with its line break unless the file has none there."""
    old, new = _lines(old_text), _lines(new_text)
    for group in _Matcher(old, new).get_grouped_opcodes():
        yield f"@@ -{_range(group[0][1], group[-1][2])} +{_range(group[0][3], group[-1][4])} @@\n"
        for kind, old_start, old_end, new_start, new_end in group:
            if kind == "equal":
                yield from (f" {line}" for line in old[old_start:old_end])
            else:
                yield from (f"-{line}" for line in old[old_start:old_end])
                yield from (f"+{line}" for line in new[new_start:new_end])


class _Matcher(difflib.SequenceMatcher[str]):
    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[difflib.Match]:
        blocks: list[difflib.Match] = []
        for block in _common_runs(self._old, self._new):
            if blocks and (last := blocks[-1]) and (last.a + last.size, last.b + last.size) == (block.a, block.b):
                blocks[-1] = last._replace(size=last.size + block.size)
            else:
                blocks.append(block)
        return [*blocks, difflib.Match(len(self._old), len(self._new), 0)]


def _common_runs(old: list[str], new: list[str]) -> Iterator[difflib.Match]:
    from rapidfuzz.distance import Indel

    in_old = in_new = 0
    while in_old < len(old) and in_new < len(new):
        steps = Indel.opcodes(old[in_old : in_old + _WINDOW], new[in_new : in_new + _WINDOW])
        is_last = max(len(old) - in_old, len(new) - in_new) <= _WINDOW
        # What starts late in a window may match better with what follows, so the next window looks at it again.
        settled = [step for step in steps if is_last or max(step.src_start, step.dest_start) < _WINDOW // 2]
        for step in settled:
            if step.tag == "equal":
                yield difflib.Match(in_old + step.src_start, in_new + step.dest_start, step.src_end - step.src_start)
        in_old, in_new = in_old + settled[-1].src_end, in_new + settled[-1].dest_end


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])


def _range(start: int, end: int) -> str:
    length = end - start
    return f"{start + 1}" if length == 1 else f"{start + 1 if length else start},{length}"
