"""BM25, the weak-match flag and the fixed order of ties."""

import numpy as np

from mini_tars.models import Hit
from mini_tars.search.analysis import terms
from mini_tars.search.column import Array
from mini_tars.search.index import Index

K1 = 0.9
B = 0.4
WEAK_BELOW = 0.3  # of the query's total idf


def rank(index: Index, query: str, visible: Array, limit: int) -> list[Hit]:
    """The best of the `visible` slots. Word statistics come from those slots alone."""
    total = np.count_nonzero(visible)
    if not total:
        return []
    lengths = index.lengths.values
    average = max(lengths[visible].mean(), 1.0)
    scores, covered, matched = np.zeros((3, len(index)))
    asked = 0.0
    for term, is_word in dict.fromkeys(terms(query)):
        forms = index.lexicon.forms(term)
        rows, sizes = index.postings(list(forms))
        slots, counts = rows["slot"], rows["count"]
        saturation = counts * (K1 + 1) / (counts + K1 * (1 - B + B * lengths[slots] / average))
        best = np.zeros(len(index))
        np.maximum.at(best, slots, np.repeat(list(forms.values()), sizes) * saturation * visible[slots])
        having = np.count_nonzero(best)
        idf = np.log(1 + (total - having + 0.5) / (having + 0.5))
        scores += idf * best
        if is_word:
            asked += idf
            covered += idf * (best > 0)
            matched += best > 0
    found = np.flatnonzero(scores)
    ids, scores = index.ids.values, scores.round(4)
    order = found[np.lexsort((ids[found], -index.days.values[found], -matched[found], -scores[found]))]
    return [Hit(int(ids[at]), float(scores[at]), bool(covered[at] < WEAK_BELOW * asked)) for at in order[:limit]]
