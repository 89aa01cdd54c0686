"""The search for documents that a user's prompt is clearly about.

Prompts are long, chatty and full of pasted code.
"""

import math
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from mini_tars.common.markdown_marks import Fences
from mini_tars.common.text import fold, head_and_tail
from mini_tars.search.column import Array
from mini_tars.search.index import Index
from mini_tars.search.language.analysis import distinct_terms, terms
from mini_tars.search.language.query import Query, are_everyday, parse
from mini_tars.search.language.stemming import stems
from mini_tars.search.language.words import PATH_WORDS
from mini_tars.search.matching import match
from mini_tars.search.ranking import rough_scores
from mini_tars.search.similar import Overlap, best, overlap
from mini_tars.search.view import View

EVERYDAY = 0.5  # the weight of a word that any conversation has
PASTED = 0.6  # and of one that is only in pasted code
HEADING = 0.3  # and of one that a document has only in its heading
RAREST = 0.7  # and of the best word shared, since one word alone often meets by chance

# The words shared are discounted by powers of the two lengths, since long texts meet by chance too.
PROMPT_LENGTH_POWER = 0.2
FACT_LENGTH_POWER = 0.2
LONG_FACT_POWER = 0.4  # as well, for the length past `LONG_FACT`
LONG_FACT = 40  # words
_SHORTEST_LENGTH = 4  # words: a shorter text counts as this long

STRONG = 0.46  # the score that is enough

_FEW_DOCUMENTS = 45  # about what a brief holds
_MAX_TERMS = 400
_PROMPT_ENDS = 100_000  # characters from each end of a prompt that are sorted into prose and code
_ENDS = 3_000  # and that are then read from each end of the prose, and of the code


class Background(NamedTuple):
    """What is known beside the prompt."""

    parts_of: Callable[[list[int]], list[tuple[str, str]]]  # the heading and body of each id
    hidden: Collection[int] = ()  # never to be offered
    ignored: str = ""  # words that say nothing here, such as the repository's name
    bar: float = 1.0  # how much more than usual must be shared


def mentioned_in(index: Index, prompt: str, view: View, background: Background) -> list[int]:
    """Return the few ids whose documents share enough rare words with `prompt`, best first."""
    prose, code = _prose_and_code(prompt)
    query = parse(f"{prose}\n{code}", index.weights, most_terms=_MAX_TERMS)
    weights = _term_weights(query, prose)
    ignored = {term for term, _ in terms(background.ignored)}
    heeded = [0.0 if term in ignored else weights[at] for at, term in enumerate(query.terms)]
    shared = overlap(index, query._replace(weights=heeded), view, hidden=background.hidden)
    if shared is None:
        return []

    scores = _scores(query, shared, background, specific_words=weights.count(1.0))
    # "fix the failing test" is about a fact only if that has all its words.
    if max(weights) <= EVERYDAY:
        has_every_word = shared.words_shared > len(query.words) - 0.5
        scores *= has_every_word
    # The best match that chance alone gives grows with the logarithm of the number of documents.
    crowding = math.log(max(len(view.slots), _FEW_DOCUMENTS), _FEW_DOCUMENTS)
    score_needed = STRONG * max(background.bar, crowding)
    return list(best(shared.ids, scores, scores >= score_needed))


def relevance(index: Index, prompt: str, view: View) -> Array:
    """Return each slot's BM25 score for a prompt. Unlike a cosine, it knows the thesaurus."""
    query = parse(head_and_tail(prompt, _ENDS), index.weights, most_terms=_MAX_TERMS)
    matches = match(index, query, view, guessing=False)
    return rough_scores(index, view, matches) * view.visible


def _scores(query: Query, shared: Overlap, background: Background, *, specific_words: int) -> Array:
    """Return the worth of what each document shares, discounted by the two lengths."""
    parts = background.parts_of(shared.ids.tolist())
    # A row for each term, and a column for each document:
    is_only_in_heading = np.array([_only_in_heading(query, *two_parts) for two_parts in parts]).T
    term_worth = shared.worth * np.where(is_only_in_heading, HEADING, 1)

    worth = term_worth.sum(axis=0) - (1 - RAREST) * term_worth.max(axis=0)
    fact_discount = np.maximum(shared.word_counts, _SHORTEST_LENGTH) ** FACT_LENGTH_POWER
    fact_discount *= np.maximum(shared.word_counts / LONG_FACT, 1) ** LONG_FACT_POWER
    prompt_discount = max(specific_words, _SHORTEST_LENGTH) ** PROMPT_LENGTH_POWER
    return np.asarray(worth / fact_discount / prompt_discount)


def _term_weights(query: Query, prose: str) -> list[float]:
    """Return the weight of each term: 1 for a word of the prose that is not an everyday one."""
    # "src" and "ts" are in every path, and tell nothing unless they are said as words.
    only_in_paths = PATH_WORDS.difference(_words_outside_paths(prose))
    in_prose = {term for term, _ in distinct_terms(prose)}
    english, portuguese = stems(query.terms)
    term_stems = portuguese if query.language == "pt" else english
    # Code is in English, whatever the language around it.
    everyday = are_everyday(query.terms, "en" if query.language == "en" else None)

    weights = [0.0] * len(query.terms)
    seen_stems = set()
    for at in query.words:
        term = query.terms[at]
        is_repeat = term_stems[at] in seen_stems  # "test" and "tests" are one word
        seen_stems.add(term_stems[at])
        if is_repeat or term in only_in_paths:
            continue
        is_common = everyday[at] or term.isdigit() or len(term) == 1
        weights[at] = EVERYDAY if is_common else 1.0
        if term not in in_prose:
            weights[at] *= PASTED
    return weights


def _only_in_heading(query: Query, heading: str, body: str) -> list[bool]:
    """Tell for each term whether a document has it only in its heading."""
    if not heading:
        return [False] * len(query.terms)
    heading_stems = _stems_in(heading)
    body_stems = _stems_in(body)
    english, portuguese = stems(query.terms)
    return [
        not heading_stems.isdisjoint(term_stems) and body_stems.isdisjoint(term_stems)
        for term_stems in zip(english, portuguese, strict=True)
    ]


def _stems_in(text: str) -> set[str]:
    english, portuguese = stems([term for term, _ in terms(text)])
    return {*english, *portuguese}


def _words_outside_paths(prose: str) -> list[str]:
    pieces = (piece for piece in fold(prose).split() if not re.search(r"[./\\]\w|\w/", piece))
    return re.findall(r"\w+", " ".join(pieces))


def _prose_and_code(prompt: str) -> tuple[str, str]:
    """Sort a prompt's lines into prose and code, and return the two ends of each."""
    prose = []
    code = []
    fences = Fences()
    for line in head_and_tail(prompt, _PROMPT_ENDS).splitlines():
        was_open = bool(fences.opening)
        is_fenced = fences.holds(line)
        if was_open != bool(fences.opening):  # the fence itself
            continue
        if is_fenced or _looks_like_code(line):
            code.append(line)
        else:
            prose.append(line)
    return head_and_tail("\n".join(prose), _ENDS), head_and_tail("\n".join(code), _ENDS)


def _looks_like_code(line: str) -> bool:
    if line.startswith(("  ", "\t")):
        return True
    symbols = re.findall(r"[(){}\[\]=;<>_/\\|:\"$]", line)
    return len(symbols) > 0.5 * len(line.split())
