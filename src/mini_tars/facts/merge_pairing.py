"""The first step of a merge: telling which of their facts is which of ours."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping

from mini_tars import lifecycle
from mini_tars.models import Fact


class Pairing:
    """Pairs their facts with ours, one to one: first by identity, and then by what they say."""

    def __init__(self, ours: Mapping[int, Fact], *, dated: bool) -> None:
        self._ours = ours
        self._dated = dated
        self._taken: set[int] = set()  # of ours
        self.our_ids: dict[int, int] = {}  # by theirs
        self.ids_by_identity: dict[str, int] = {}  # ours; a fact's own identity outranks an alias
        for fact in ours.values():
            for alias in fact.aliases:
                self.ids_by_identity[alias] = fact.id
        for fact in ours.values():
            self.ids_by_identity[fact.uid] = fact.id

    def key(self, fact: Fact) -> Hashable:
        """Return what two facts share if they say the same, in one project and on one day."""
        day = fact.date if self._dated else ""
        return lifecycle.repeat_key(fact.text, fact.project), day

    def ids_with(self, uids: Iterable[str]) -> list[int]:
        """Return the ids of those of our facts that have one of these identities."""
        return [self.ids_by_identity[uid] for uid in uids if uid in self.ids_by_identity]

    def pair_by_identity(self, theirs: Iterable[Fact]) -> None:
        """Pair the facts that share an identity. A fact's own comes before any alias."""
        known_by_alias = []
        for fact in theirs:
            candidates = self.ids_with(fact.identities)
            if not candidates:
                continue
            first = self._ours[candidates[0]]
            if first.uid != fact.uid:
                known_by_alias.append((fact.id, candidates))
            elif not _is_mere_coincidence(first, fact):
                self._pair(fact.id, [first.id])
        for their_id, candidates in known_by_alias:
            self._pair(their_id, candidates)

    def pair_by_text(self, theirs: Iterable[Fact], *, apart_from: set[int]) -> None:
        """Pair the rest by text, project and date, the closest likeness first."""
        free = [
            fact
            for fact in self._ours.values()
            if fact.id not in self._taken and fact.id not in apart_from
        ]
        if not free:  # so theirs, which may be read from a file, need not be gone through
            return
        free_keys = {self.key(fact) for fact in free}
        alike = [
            fact for fact in theirs if fact.id not in self.our_ids and self.key(fact) in free_keys
        ]
        if not alike:
            return
        self._pair_equals(alike, free, lambda fact: (self.key(fact), fact.text, fact.created_at))
        self._pair_equals(alike, free, lambda fact: (self.key(fact), fact.text))
        self._pair_equals(alike, free, self.key)

    def _pair_equals(
        self, theirs: list[Fact], ours: list[Fact], likeness: Callable[[Fact], Hashable]
    ) -> None:
        """Pair, in order, the facts that are still unpaired and have the same `likeness`."""
        waiting = defaultdict(list)
        for fact in reversed(ours):
            if fact.id not in self._taken:
                waiting[likeness(fact)].append(fact.id)
        for fact in theirs:
            if fact.id in self.our_ids:
                continue
            candidates = waiting.get(likeness(fact))
            if candidates:
                self._pair(fact.id, [candidates.pop()])

    def _pair(self, their_id: int, candidates: list[int]) -> None:
        """Pair a fact of theirs with the first of these of ours that is not taken."""
        for our_id in candidates:
            if our_id not in self._taken:
                self.our_ids[their_id] = our_id
                self._taken.add(our_id)
                return


def _is_mere_coincidence(ours: Fact, theirs: Fact) -> bool:
    """Tell whether two facts from before version 3 derived one identity by chance.

    That shows in texts that differ though neither was edited.
    """
    was_edited = "text" in ours.edits or "text" in theirs.edits
    was_merged = ours.aliases or theirs.aliases
    return ours.text != theirs.text and not was_edited and not was_merged
