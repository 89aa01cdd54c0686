"""The search for documents that a user's prompt is clearly about.

Prompts are long, chatty and full of pasted code.
"""

import math
import re
from collections.abc import Callable, Collection
from itertools import chain
from typing import NamedTuple

import numpy as np

from mini_tars.common.markdown_marks import Fences
from mini_tars.common.text import ends, fold
from mini_tars.search.column import Array
from mini_tars.search.index import Index
from mini_tars.search.language.analysis import distinct_terms, terms
from mini_tars.search.language.query import Query, are_everyday, parse
from mini_tars.search.language.stemming import stems
from mini_tars.search.language.words import PATH_WORDS
from mini_tars.search.matching import match
from mini_tars.search.ranking import rough_scores
from mini_tars.search.similar import best, overlap
from mini_tars.search.view import View

EVERYDAY = 0.5  # the weight of a word that any conversation has
PASTED = 0.6  # and of one that is only in pasted code
HEADING = 0.3  # and of one that a document has only in its heading
RAREST = 0.7  # and of the best word shared, since one word alone often meets by chance
# The words shared are discounted by these powers of the two lengths, since long texts meet by
# chance too.
FACT_LENGTH, PROMPT_LENGTH = 0.2, 0.2
LONG_FACT, LONG_FACT_LENGTH = 40, 0.4  # past this many words, by this power as well
STRONG = 0.46

_FEW_DOCUMENTS = 45  # about what a brief holds
_MAX_TERMS = 400
_ENDS = 3_000  # characters read from each end of the prose, and of the code


class Background(NamedTuple):
    """What is known beside the prompt."""

    # the heading and the body of each of these documents
    parts_of: Callable[[list[int]], list[tuple[str, str]]]
    hidden: Collection[int] = ()  # never to be offered
    ignored: str = ""  # words that say nothing here, such as the repository's name
    bar: float = 1.0  # how much more than usual must be shared


def mentioned_in(index: Index, prompt: str, view: View, background: Background) -> list[int]:
    """Return the ids of the few documents that share enough rare words with `prompt`, best first."""
    prose, code = (ends(part, _ENDS) for part in _prose_and_code(prompt))
    query = parse(f"{prose}\n{code}", index.weights, most_terms=_MAX_TERMS)
    weights = _weights(query, prose)
    specific, ignored = weights.count(1.0), {term for term, _ in terms(background.ignored)}
    heeded = [
        0.0 if term in ignored else weight
        for term, weight in zip(query.terms, weights, strict=True)
    ]
    shared = overlap(index, query._replace(weights=heeded), view, hidden=background.hidden)
    if shared is None:
        return []
    in_heading = np.array(
        [_only_in_heading(query, *parts) for parts in background.parts_of(shared.ids.tolist())]
    ).T
    worth = shared.worth * np.where(in_heading, HEADING, 1)
    size = (
        np.maximum(shared.lengths, 4) ** FACT_LENGTH
        * np.maximum(shared.lengths / LONG_FACT, 1) ** LONG_FACT_LENGTH
    )
    scores = (
        (worth.sum(axis=0) - (1 - RAREST) * worth.max(axis=0))
        / size
        / max(specific, 4) ** PROMPT_LENGTH
    )
    # "fix the failing test" is about a fact only if that has all its words
    if max(weights) <= EVERYDAY:
        scores *= shared.words > len(query.words) - 0.5
    # And the best match that chance alone gives grows with the logarithm of the number of
    # documents.
    crowding = math.log(max(len(view.slots), _FEW_DOCUMENTS), _FEW_DOCUMENTS)
    return best(shared.ids, scores, scores >= STRONG * max(background.bar, crowding))


def relevance(index: Index, prompt: str, view: View) -> Array:
    """Return each slot's BM25 score for a prompt. Unlike a cosine, it knows the thesaurus."""
    query = parse(ends(prompt, _ENDS), index.weights, most_terms=_MAX_TERMS)
    return rough_scores(index, view, match(index, query, view, guessing=False)) * view.visible


def _weights(query: Query, prose: str) -> list[float]:
    """Return the weight of each of the query's terms: 1 for a word of the prose that is not an
    everyday one.
    """
    # "src" and "ts" are in every path, and tell nothing unless they are said as words.
    mere_path = PATH_WORDS.difference(_outside_paths(prose))
    spoken = {term for term, _ in distinct_terms(prose)}
    english, portuguese = stems(query.terms)
    # Code is in English, whatever the language around it.
    usual = are_everyday(query.terms, "en" if query.language == "en" else None)
    weights, seen = [0.0] * len(query.terms), set()
    for at in query.words:
        term, stem = query.terms[at], portuguese[at] if query.language == "pt" else english[at]
        common = usual[at] or term.isdigit() or len(term) == 1
        if stem not in seen and term not in mere_path:  # "test" and "tests" are one word
            weights[at] = (EVERYDAY if common else 1.0) * (1.0 if term in spoken else PASTED)
        seen.add(stem)
    return weights


def _only_in_heading(query: Query, heading: str, body: str) -> list[bool]:
    """Tell for each term whether a document has it only in its heading."""
    if not heading:
        return [False] * len(query.terms)
    above, below = (
        set(chain(*stems([term for term, _ in terms(part)]))) for part in (heading, body)
    )
    return [
        not above.isdisjoint(both) and below.isdisjoint(both)
        for both in zip(*stems(query.terms), strict=True)
    ]


def _outside_paths(prose: str) -> list[str]:
    pieces = (piece for piece in fold(prose).split() if not re.search(r"[./\\]\w|\w/", piece))
    return re.findall(r"\w+", " ".join(pieces))


def _prose_and_code(prompt: str) -> tuple[str, str]:
    prose: list[str] = []
    code: list[str] = []
    fences = Fences()
    for line in ends(prompt, 100_000).splitlines():
        was_open, fenced = bool(fences.opening), fences.holds(line)
        if was_open != bool(fences.opening):  # the fence itself
            continue
        symbols = len(re.findall(r"[(){}\[\]=;<>_/\\|:\"$]", line))
        (
            code
            if fenced or line.startswith(("  ", "\t")) or symbols > 0.5 * len(line.split())
            else prose
        ).append(line)
    return "\n".join(prose), "\n".join(code)
