"""Which of another memory's facts are already here."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping

from mini_tars.facts import repeats
from mini_tars.models import Fact


class Pairing:
    """One to one: by identity where that is known, and then by what they say."""

    def __init__(self, ours: Mapping[int, Fact], *, dated: bool) -> None:
        self._ours, self._dated = ours, dated
        self.pairs: dict[int, int] = {}  # our id, by theirs
        self._taken: set[int] = set()
        self.by_identity = {uid: fact.id for fact in ours.values() for uid in fact.aliases}
        self.by_identity |= {fact.uid: fact.id for fact in ours.values()}

    def key(self, fact: Fact) -> Hashable:
        return repeats.key(fact.text, fact.project), fact.date if self._dated else ""

    def by_their_identities(self, theirs: Iterable[Fact]) -> None:
        """A fact's own identity comes before any alias."""
        by_alias = []
        for fact in theirs:
            known = [self._ours[self.by_identity[uid]] for uid in fact.identities if uid in self.by_identity]
            if known and known[0].uid == fact.uid:
                if not _is_mere_coincidence(known[0], fact):
                    self._pair(fact.id, [known[0].id])
            elif known:
                by_alias.append((fact.id, [each.id for each in known]))
        for their_id, candidates in by_alias:
            self._pair(their_id, candidates)

    def by_what_they_say(self, theirs: Iterable[Fact], *, apart_from: set[int]) -> None:
        """The closest likeness first."""
        free: defaultdict[Hashable, list[Fact]] = defaultdict(list)
        for fact in self._ours.values():
            if fact.id not in self._taken and fact.id not in apart_from:
                free[self.key(fact)].append(fact)
        alike = [fact for fact in theirs if fact.id not in self.pairs and self.key(fact) in free] if free else []
        likenesses: tuple[Callable[[Fact], Hashable], ...] = (
            lambda fact: (self.key(fact), fact.text, fact.created_at),
            lambda fact: (self.key(fact), fact.text),
            self.key,
        )
        for likeness in likenesses if alike else ():
            waiting = defaultdict(list)
            for fact in reversed([fact for group in free.values() for fact in group if fact.id not in self._taken]):
                waiting[likeness(fact)].append(fact.id)
            for fact in alike:
                if fact.id not in self.pairs and (candidates := waiting.get(likeness(fact))):
                    self._pair(fact.id, [candidates.pop()])

    def _pair(self, their_id: int, candidates: list[int]) -> None:
        if ours := next((each for each in candidates if each not in self._taken), None):
            self.pairs[their_id] = ours
            self._taken.add(ours)


def _is_mere_coincidence(one: Fact, other: Fact) -> bool:
    """Two facts from before version 3 can derive one identity. Texts that differ with no edit give them away."""
    was_edited = "text" in one.edits or "text" in other.edits or one.aliases or other.aliases
    return one.text != other.text and not was_edited
