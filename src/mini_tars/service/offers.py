"""Finding the facts that a hook may offer unasked. None is of another project, or `hidden`."""

from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from mini_tars.facts.shelf import Shelf
from mini_tars.models import Fact, Scope
from mini_tars.service.viewpoint import Viewpoint

if TYPE_CHECKING:  # it loads NumPy, which `Warm` leaves until the first search
    from mini_tars.facts.index import FactIndex


class Offers:
    """The hooks' questions about the current facts."""

    def __init__(self, viewpoint: Viewpoint) -> None:
        self._here = viewpoint

    def shelf(self) -> Shelf:
        """Return all the facts that may be offered, in outline."""
        scope = self._here.hook_scope()
        return self._here.warm.shelf(scope, self._here.look(scope))

    def for_prompt(
        self,
        text: str,
        hidden: Collection[int] = (),
        habitual: Collection[str] = (),
        *,
        bar: float = 1,
    ) -> list[Fact]:
        """Return the facts that a prompt or an output is clearly about, which is usually none.

        The project's name and the `habitual` words count for nothing. `bar` is how much more than
        usual must be shared.
        """
        scope = self._here.hook_scope()
        ignored_words = " ".join([*(scope or ()), *habitual])
        with self._index(scope) as index:
            facts = index.recall(text, scope, hidden, ignored_words, bar)
        return self._here.all_served(facts)

    def ids_for_task(self, prompt: str, hidden: Collection[int], most: int) -> list[int]:
        """Return the ids of the facts that match a task best, however faintly."""
        scope = self._here.hook_scope()
        with self._index(scope) as index:
            return index.best_for_task(prompt, scope, hidden, most)

    def ids_for_code(self, text: str, hidden: Collection[int], most: int) -> list[int]:
        """Return the ids of the facts that the text of an edit or a file is clearly about."""
        scope = self._here.hook_scope()
        with self._index(scope) as index:
            return index.alike(text, scope, hidden, most)

    def new_paths(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the present path of each of these that was renamed in the repository at hand."""
        return self._here.repository.moves(paths)

    def _index(self, scope: Scope) -> AbstractContextManager["FactIndex"]:
        return self._here.warm.index(scope).current(self._here.look(scope))
