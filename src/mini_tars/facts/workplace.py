"""The repository at hand: which files a fact cites, and whether they still bear it out."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mini_tars.common.text import fold
from mini_tars.facts.citations import MAX_FILES, Checkout, clean_path, still_said
from mini_tars.models import Fact, Seen, Staleness


class Repository(NamedTuple):
    project: str  # the name that it goes by
    root: Path  # of this worktree


class Workplace:
    def __init__(self, find: Callable[[], Repository | None] = lambda: None, also_for: str | None = None) -> None:
        """`find` is called when it is first needed. `also_for` is a project that was set by name for this process:
        its facts may cite this repository's files too, and are then checked in this repository alone."""
        self._find, self._also_for = find, also_for

    @cached_property
    def _found(self) -> tuple[Repository, Checkout] | None:
        repository = self._find()
        return (repository, Checkout(repository.root)) if repository else None

    def checkout_of(self, fact: Fact) -> Checkout | None:
        """None for a fact of another project or of none."""
        if not fact.project or not self._found:
            return None
        repository, checkout = self._found
        was_seen_here = fact.seen is not None and fold(fact.seen.repository) == fold(repository.project)
        is_adopted = fold(fact.project) == fold(self._also_for or "") and (was_seen_here or not fact.seen)
        return checkout if fold(fact.project) == fold(repository.project) or is_adopted else None

    def staleness(self, fact: Fact) -> Staleness | None:
        if not fact.seen or not (checkout := self.checkout_of(fact)):
            return None
        return checkout.check(fact.seen.held)

    def paths(self, given: Iterable[str]) -> tuple[str, ...]:
        """As they are stored. Raises `invalid_path`."""
        return tuple(dict.fromkeys(clean_path(path, self._found[0].root if self._found else None) for path in given))

    def confirmed(self, fact: Fact, inherited: Fact | None = None) -> Fact:
        """With the paths in its text, those that it inherits, and what today's files hold."""
        earlier = inherited.files if inherited else ()
        if not (checkout := self.checkout_of(fact)):
            return fact._replace(files=_capped(*fact.files, *earlier))
        were_there = inherited.seen.held if inherited and inherited.seen else {}
        kept = (path for path in earlier if path not in were_there or checkout.held("", path) is not None)
        files = _capped(*fact.files, *checkout.paths_in(fact.text), *kept)
        held = {path: anchors for path in files if (anchors := checkout.held(fact.text, path)) is not None}
        return fact._replace(files=files, seen=self._seen(held))

    def edited(self, before: Fact, after: Fact) -> Fact:
        """Mending a typo confirms nothing: what the files held stays expected, as far as the text still says it."""
        if after.files == before.files:
            unsaid = [path for path in before.files if path in before.text and path not in after.text]
            fresh = self.confirmed(after._replace(files=tuple(path for path in after.files if path not in unsaid)))
        else:  # exactly the files that were named
            fresh = self.confirmed(after)._replace(files=after.files)
        earlier = before.seen.held if before.seen else {}
        now = fresh.seen.held if fresh.seen and self.checkout_of(after) else {}
        held = {
            path: tuple(dict.fromkeys((*still_said(earlier.get(path, ()), after.text), *now.get(path, ()))))
            for path in fresh.files
            if path in now or path in earlier
        }
        seen = fresh.seen or before.seen
        return fresh._replace(seen=seen._replace(held=held) if seen and held else None)

    def _seen(self, held: dict[str, tuple[str, ...]]) -> Seen | None:
        return Seen(self._found[0].project, held) if held and self._found else None


def _capped(*paths: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(paths))[:MAX_FILES]
