"""A close look at a few documents: tables with a row for each query term and a column for each document."""

from dataclasses import dataclass

import numpy as np

from mini_tars.search import lexicon
from mini_tars.search.column import Array
from mini_tars.search.index import NOWHERE, Index
from mini_tars.search.matching import Matches
from mini_tars.search.view import INHERITED, View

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
    """`pool` is in slot order."""
    places = view.slots.searchsorted(pool) + np.array(list(NEIGHBOURS))[:, None]
    neighbours = view.slots.take(places, mode="clip")
    groups = index.groups.values
    beside = (places >= 0) & (places < len(view.slots)) & (groups.take(neighbours) == groups.take(pool))

    # Each document of interest gets a column, and the documents that it replaced share a second one.
    # Column 0 stands for all the others, and stays empty.
    wanted = np.concatenate((neighbours[beside], pool))
    column_of = np.zeros(len(index), np.int16)
    column_of[wanted] = np.arange(1, len(wanted) + 1)
    width = len(wanted) + 1
    heir_columns = column_of.take(view.heirs)
    lending = ((heir_columns > 0) & (column_of.take(view.lenders) == 0)).nonzero()[0]
    column_of[view.lenders.take(lending)] = heir_columns.take(lending) + width

    columns = column_of.take(matches.slots)
    at = (columns > 0).nonzero()[0]
    forms = matches.form_ends.searchsorted(at, side="right")
    cells = matches.form_terms.take(forms) * 2 * width + columns.take(at)

    def table(entries: Array) -> Array:
        """The best entry for each term, for own words and inherited ones, for each column."""
        best = np.zeros((len(matches.idf), 2, width))
        np.maximum.at(best.reshape(-1), cells, entries)
        return best

    form_likeness = matches.form_likeness.take(forms)
    earliness = (NOWHERE - matches.positions[at].astype(float)) * (form_likeness >= lexicon.SAME_STEM)
    own = column_of.take(pool)
    likeness = table(form_likeness).take(own, axis=2)
    both = table(matches.values.take(at))
    values = both[:, 0] + INHERITED * both[:, 1]  # added: a word that outlives a correction is its subject
    offered = values.take(column_of.take(neighbours) * beside, axis=1)
    return Evidence(
        values=values.take(own, axis=1),
        likeness=likeness.max(axis=1),
        positions=NOWHERE - table(earliness).take(own, axis=2).max(axis=1),
        lent=(offered * np.array(list(NEIGHBOURS.values()))[:, None]).max(axis=1),
        matched_itself=likeness[:, 0].max(axis=0) > 0,
    )
