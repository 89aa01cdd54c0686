"""Telling which of a file's new rules are rewordings of rules that have left it.

A rule is known here by its place: its index among the file's rules, as they were or as they are.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from mini_tars.common.text import wording
from mini_tars.facts.imported_files import Rule
from mini_tars.models import Fact, RuleMarks

_ALIKE = 65  # of 100
_ALIKE_IN_PLACE = 45  # for a rule that stands where the other stood
_SHORTEST_WITH_A_TYPO = 4  # letters; "npm" and "pnpm" are two words
_NEAR = 20  # a new rule is compared with so many on either side, so the time stays in proportion


class _Likeness(NamedTuple):
    """How much a new rule reads like a removed one."""

    score: float
    new_place: int
    old_place: int


def rewordings(
    before: Sequence[RuleMarks],
    removed: Mapping[int, Fact | None],
    after: Sequence[RuleMarks],
    new: Mapping[int, Rule],
) -> dict[int, int]:
    """Return the place in `before` of each rule that is reworded, by the new place in `after`.

    A `removed` rule has no fact if that was forgotten.
    """
    old_places: dict[int, int] = {}
    unclaimed = set(removed)

    # First, the same words under another heading.
    removed_by_body = defaultdict(list)
    for old_place in reversed(list(removed)):
        removed_by_body[before[old_place].body_mark].append(old_place)
    for new_place in new:
        with_same_body = removed_by_body[after[new_place].body_mark]
        if with_same_body:
            old_places[new_place] = with_same_body.pop()
            unclaimed.remove(old_places[new_place])

    # Then the others, the most alike first.
    other_removed = {place: fact for place, fact in removed.items() if fact and place in unclaimed}
    other_new = {place: rule for place, rule in new.items() if place not in old_places}
    likenesses = _likenesses(before, other_removed, after, other_new)
    for _, new_place, old_place in sorted(likenesses, reverse=True):
        if new_place not in old_places and old_place in unclaimed:
            old_places[new_place] = old_place
            unclaimed.remove(old_place)
    return old_places


def differ_by_a_typo(old_text: str, new_text: str) -> bool:
    """Tell whether two texts differ by one slip in a longer word.

    Unlike a rewording, that seldom changes what a rule says. A changed number does.
    """
    from rapidfuzz.distance import OSA  # here, since it is slow to load and seldom needed

    word_pairs = zip_longest(wording(old_text).split(), wording(new_text).split(), fillvalue="")
    changed = [(old_word, new_word) for old_word, new_word in word_pairs if old_word != new_word]
    if len(changed) != 1:
        return False
    old_word, new_word = changed[0]
    if min(len(old_word), len(new_word)) < _SHORTEST_WITH_A_TYPO:
        return False
    if not (old_word + new_word).isalpha():
        return False
    return OSA.distance(old_word, new_word) == 1


def _likenesses(
    before: Sequence[RuleMarks],
    removed: Mapping[int, Fact],
    after: Sequence[RuleMarks],
    new: Mapping[int, Rule],
) -> list[_Likeness]:
    """Return the pairs of a new rule and a removed one near it that are alike enough."""
    if not removed or not new:
        return []
    from rapidfuzz import fuzz  # here, since it is slow to load and seldom needed

    kept_marks = {entry.mark for entry in before} & {entry.mark for entry in after}
    stood_after = _last_kept_marks(before, kept_marks)
    stands_after = _last_kept_marks(after, kept_marks)
    old_places = list(removed)
    likenesses = []
    for number, (new_place, rule) in enumerate(new.items()):
        middle = number * len(old_places) // len(new)
        nearby = old_places[max(middle - _NEAR, 0) : middle + _NEAR + 1]
        headings = rule.draft.text.removesuffix(rule.body)
        for old_place in nearby:
            # Shared headings would make any two look alike.
            old_body = removed[old_place].text.removeprefix(headings)
            score = fuzz.token_sort_ratio(wording(old_body), wording(rule.body))
            is_in_place = stood_after[old_place] == stands_after[new_place]
            enough = _ALIKE_IN_PLACE if is_in_place else _ALIKE
            if score >= enough:
                likenesses.append(_Likeness(score, new_place, old_place))
    return likenesses


def _last_kept_marks(entries: Sequence[RuleMarks], kept_marks: set[str]) -> list[str]:
    """Return, for each rule, the mark of the last unchanged one before it."""
    marks = []
    last_kept = ""
    for entry in entries:
        marks.append(last_kept)
        if entry.mark in kept_marks:
            last_kept = entry.mark
    return marks
