"""The search for documents that a user's prompt is clearly about. Prompts are long, chatty and full of pasted code."""

import re

import numpy as np

from mini_tars.common.markdown_marks import Fences
from mini_tars.common.text import fold
from mini_tars.search.index import Index
from mini_tars.search.language.analysis import terms
from mini_tars.search.language.query import are_everyday, parse
from mini_tars.search.language.stemming import stems
from mini_tars.search.language.words import PATH_WORDS
from mini_tars.search.similar import best, overlap
from mini_tars.search.view import View

EVERYDAY = 0.5  # the weight of a word that any conversation has
PASTED = 0.6  # and of one that is only in pasted code
# The words shared are discounted by these powers of the two lengths, since long texts meet by chance.
FACT_LENGTH, PROMPT_LENGTH = 0.2, 0.3
STRONG, STRONG_WITH_KEYWORDS = 0.47, 0.53

_SMALL_IDF = 5.0  # that of a unique word among about 120 documents
_MAX_TERMS = 400
_ENDS = 3_000  # characters read from each end of the prose, and of the code


def mentioned_in(index: Index, prompt: str, view: View) -> list[int]:
    """Return the ids of the few documents that share enough rare words with `prompt`, best first."""
    prose, code = map(_ends, _prose_and_code(prompt))
    query = parse(f"{prose}\n{code}", index.weights, most_terms=_MAX_TERMS)
    # "src" and "ts" are in every path, and tell nothing unless they are said as words.
    mere_path = PATH_WORDS.difference(_outside_paths(prose))
    spoken = {term for term, _ in terms(prose)}
    english, portuguese = stems(query.terms)
    # Code is in English, whatever the language around it.
    usual = are_everyday(query.terms, "en" if query.language == "en" else None)
    weights, seen, specific = [0.0] * len(query.terms), set(), 0
    for at in query.words:
        term, stem = query.terms[at], portuguese[at] if query.language == "pt" else english[at]
        common = usual[at] or term.isdigit() or len(term) == 1
        if stem not in seen and term not in mere_path:  # "test" and "tests" are one word
            weights[at] = (EVERYDAY if common else 1.0) * (1.0 if term in spoken else PASTED)
            specific += term in spoken and not common
        seen.add(stem)
    shared = overlap(index, query._replace(weights=weights), view)
    if shared is None:
        return []
    scores = shared.rare_words / np.maximum(shared.lengths, 4) ** FACT_LENGTH / max(specific, 4) ** PROMPT_LENGTH
    if max(weights) <= EVERYDAY:  # "fix the failing test" is about a fact only if that has all its words
        scores *= shared.words > len(query.words) - 0.5
    # And the more documents there are, the likelier it is that one of them matches by chance.
    needed = np.where(shared.described, STRONG_WITH_KEYWORDS, STRONG)
    return best(shared.ids, scores, scores >= needed * max(float(view.idf(1)) / _SMALL_IDF, 1) ** 0.5)


def _outside_paths(prose: str) -> list[str]:
    pieces = (piece for piece in fold(prose).split() if not re.search(r"[./\\]\w|\w/", piece))
    return re.findall(r"\w+", " ".join(pieces))


def _prose_and_code(prompt: str) -> tuple[str, str]:
    prose: list[str] = []
    code: list[str] = []
    fences = Fences()
    for line in _ends(prompt, 100_000).splitlines():
        was_open, fenced = bool(fences.opening), fences.holds(line)
        if was_open != bool(fences.opening):  # the fence itself
            continue
        symbols = len(re.findall(r"[(){}\[\]=;<>_/\\|:\"$]", line))
        (code if fenced or line.startswith(("  ", "\t")) or symbols > 0.5 * len(line.split()) else prose).append(line)
    return "\n".join(prose), "\n".join(code)


def _ends(text: str, each: int = _ENDS) -> str:
    return text if len(text) <= 2 * each else f"{text[:each]}\n{text[-each:]}"
