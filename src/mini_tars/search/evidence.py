"""A close look at a few documents: tables with a row for each query term and a column for each document."""

from dataclasses import dataclass

import numpy as np

from mini_tars.search import lexicon
from mini_tars.search.column import Array
from mini_tars.search.index import NOWHERE, Index
from mini_tars.search.matching import Matches
from mini_tars.search.view import View

# Facts stored one after another on one day are often one thought, and the later ones omit its subject.
# These are the distances to a document's neighbours, and the share of a word's value that each lends.
NEIGHBOURS = {-1: 0.6, -2: 0.5, 1: 0.35, 2: 0.3}


@dataclass(frozen=True, slots=True)
class Evidence:
    values: Array
    likeness: Array  # of the best form found, 0 if none
    positions: Array  # of the term or an inflection of it
    lent: Array  # the best value that a neighbour offers
    matched_itself: Array  # one entry a document: it has some term that it did not inherit


def gather(index: Index, view: View, matches: Matches, pool: Array) -> Evidence:
    places = np.searchsorted(view.slots, pool) + np.array(list(NEIGHBOURS))[:, None]
    neighbours = view.slots.take(places, mode="clip")
    groups = index.groups.values
    beside = (places >= 0) & (places < len(view.slots)) & (groups[neighbours] == groups[pool])

    wanted = np.concatenate((neighbours[beside], pool))
    column_of = np.zeros(len(index), np.int16)  # column 0 stands for every other document, and stays empty
    column_of[wanted] = np.arange(1, len(wanted) + 1)
    columns = column_of.take(matches.slots)
    at = np.flatnonzero(columns > 0)
    columns, forms = columns.take(at), matches.forms.take(at)
    shape = len(matches.idf), len(wanted) + 1
    cells = matches.form_terms.take(forms) * shape[1] + columns

    def table(entries: Array) -> Array:
        best = np.zeros(shape[0] * shape[1])
        np.maximum.at(best, cells, entries)
        return best.reshape(shape)

    likeness = matches.form_likeness.take(forms)
    earliness = (NOWHERE - matches.postings["position"][at].astype(float)) * (likeness >= lexicon.SAME_STEM)
    worth, is_own, own = matches.values.take(at), at < matches.own, column_of[pool]
    values = table(worth * is_own)
    if not is_own.all():  # added, since a word that outlives a correction is what the facts are about
        values += table(worth * ~is_own)
    shares = np.array(list(NEIGHBOURS.values()))[:, None]
    return Evidence(
        values=values[:, own],
        likeness=table(likeness)[:, own],
        positions=NOWHERE - table(earliness)[:, own],
        lent=(values[:, column_of[neighbours] * beside] * shares).max(axis=1),
        matched_itself=np.bincount(columns[is_own], minlength=shape[1])[own] > 0,
    )
