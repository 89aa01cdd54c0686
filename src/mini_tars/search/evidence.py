"""Detailed evidence of how a few candidate documents match each term of a query."""

from typing import NamedTuple

import numpy as np

from mini_tars.search.column import Array
from mini_tars.search.index import NOWHERE, Index
from mini_tars.search.matching import Matches
from mini_tars.search.view import View


class Evidence(NamedTuple):
    """Tables with a row for each query term and a column for each document of the pool."""

    scores: Array
    likeness: Array  # of the best form found, 0 if none
    sureness: Array
    own_sureness: Array  # without what it inherits
    directness: Array  # the sureness, leaving synonyms out
    positions: Array  # of the term or an inflection of it
    lent: Array  # the best score that a neighbour offers


class _Tables(NamedTuple):
    """The best occurrences, with a row for each query term and a column for each document.

    Column 0 stands for no document, and stays empty. In every table more is better, and 0 is
    nothing.
    """

    scores: Array
    likeness: Array
    sureness: Array
    directness: Array
    earliness: Array  # `NOWHERE` less the position


def gather(index: Index, view: View, matches: Matches, pool: Array) -> Evidence:
    """Return the evidence for the slots in `pool`, from own, inherited and neighbours' words."""
    nearby_slots, is_neighbour = _neighbours(index, view, pool)
    wanted_slots = np.concatenate((nearby_slots[is_neighbour], pool))
    width = len(wanted_slots) + 1
    column_by_slot = np.zeros(len(index), np.min_scalar_type(width))
    column_by_slot[wanted_slots] = np.arange(1, width)

    own = _best_occurrences(index, matches, column_by_slot, width)
    tables = _with_inherited_words(index, view, matches, column_by_slot, own)
    columns = column_by_slot.take(pool)
    neighbour_columns = column_by_slot.take(nearby_slots) * is_neighbour
    return Evidence(
        scores=tables.scores.take(columns, axis=1),
        likeness=tables.likeness.take(columns, axis=1),
        sureness=tables.sureness.take(columns, axis=1),
        own_sureness=own.sureness.take(columns, axis=1),
        directness=tables.directness.take(columns, axis=1),
        positions=NOWHERE - tables.earliness.take(columns, axis=1),
        lent=_lent_by_neighbours(index, tables, neighbour_columns),
    )


def _neighbours(index: Index, view: View, pool: Array) -> tuple[Array, Array]:
    """Return the slots near those of `pool`, and whether each exists and is in the same group.

    Both tables have a row for each distance, and a column for each document of the pool.
    """
    distances = np.array([distance for distance, _ in index.weights.neighbours], np.intp)
    pool_places = view.ids.searchsorted(index.ids.values.take(pool))
    places = pool_places + distances[:, None]  # in `view.slots`
    exists = (places >= 0) & (places < len(view.slots))
    if not len(view.slots):
        return np.zeros_like(places), exists
    slots = view.slots.take(places, mode="clip")
    groups = index.groups.values
    is_in_same_group = groups.take(slots) == groups.take(pool)
    return slots, exists & is_in_same_group


def _best_occurrences(index: Index, matches: Matches, column_by_slot: Array, width: int) -> _Tables:
    """Return the best occurrence of each term among the slots that are given to each column."""
    columns = column_by_slot.take(matches.slots)
    occurrences = (columns > 0).nonzero()[0]

    # An entry for each of those occurrences:
    forms = matches.form_ends.searchsorted(occurrences, side="right")
    cells = matches.form_terms.take(forms) * width + columns.take(occurrences)  # in a flat table
    scores = matches.scores.take(occurrences)
    likeness = matches.form_likeness.take(forms)
    sureness = matches.form_sureness.take(forms)
    directness = sureness * ~matches.form_is_synonym.take(forms)
    is_same_word = likeness >= index.weights.same_stem
    earliness = (NOWHERE - matches.positions[occurrences].astype(float)) * is_same_word

    tables = []
    for entries in (scores, likeness, sureness, directness, earliness):
        table = np.zeros(len(matches.idf) * width)
        np.maximum.at(table, cells, entries)
        tables.append(table.reshape(-1, width))
    return _Tables(*tables)


def _with_inherited_words(
    index: Index, view: View, matches: Matches, column_by_slot: Array, own: _Tables
) -> _Tables:
    """Return `own` with each document also given the words of the documents that it replaced."""
    heir_columns = column_by_slot.take(view.heirs)
    lender_columns = column_by_slot.take(view.lenders)
    lending = ((heir_columns > 0) & (lender_columns == 0)).nonzero()[0]
    if not len(lending):
        return own
    heir_column_by_slot = np.zeros_like(column_by_slot)
    heir_column_by_slot[view.lenders.take(lending)] = heir_columns.take(lending)
    inherited = _best_occurrences(index, matches, heir_column_by_slot, own.scores.shape[1])
    return _Tables(
        # The scores add up, since a word that outlives a correction is its subject.
        scores=own.scores + index.weights.inherited * inherited.scores,
        likeness=np.maximum(own.likeness, inherited.likeness),
        sureness=np.maximum(own.sureness, inherited.sureness),
        directness=np.maximum(own.directness, inherited.directness),
        earliness=np.maximum(own.earliness, inherited.earliness),
    )


def _lent_by_neighbours(index: Index, tables: _Tables, neighbour_columns: Array) -> Array:
    """Return, by term and document, the best score that any of the document's neighbours offers."""
    shares = np.array([share for _, share in index.weights.neighbours])
    # By term, distance and document:
    offers = tables.scores.take(neighbour_columns, axis=1) * shares[:, None]
    return np.asarray(offers.max(axis=1, initial=0))
