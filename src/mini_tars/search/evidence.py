"""Detailed evidence of how a few candidate documents match each term of a query."""

from typing import NamedTuple

import numpy as np

from mini_tars.search.column import Array
from mini_tars.search.index import NOWHERE, Index
from mini_tars.search.matching import Matches
from mini_tars.search.view import View


class Evidence(NamedTuple):
    """Tables with a row for each query term and a column for each document."""

    values: Array
    likeness: Array  # of the best form found, 0 if none
    sureness: Array
    own_sureness: Array  # without what it inherits
    directness: Array  # the sureness, leaving synonyms out
    positions: Array  # of the term or an inflection of it
    lent: Array  # the best value that a neighbour offers


class _Words(NamedTuple):
    """The tables of each term's best occurrence.

    Column 0 stands for no document, and stays empty.
    """

    values: Array
    likeness: Array
    sureness: Array
    directness: Array
    # `NOWHERE` less the position, so that in every table more is better and 0 is nothing
    earliness: Array


def gather(index: Index, view: View, matches: Matches, pool: Array) -> Evidence:
    """Return the evidence for the slots in `pool`, from their own words, inherited ones and their
    neighbours'.
    """
    neighbours, beside = _neighbours(index, view, pool)
    wanted = np.concatenate((neighbours[beside], pool))
    width = len(wanted) + 1
    column_of = np.zeros(len(index), np.min_scalar_type(width))
    column_of[wanted] = np.arange(1, width)

    own = _own_words(index, matches, column_of, width)
    words = _with_inherited_words(index, view, matches, column_of, own)
    columns = column_of.take(pool)
    return Evidence(
        values=words.values.take(columns, axis=1),
        likeness=words.likeness.take(columns, axis=1),
        sureness=words.sureness.take(columns, axis=1),
        own_sureness=own.sureness.take(columns, axis=1),
        directness=words.directness.take(columns, axis=1),
        positions=NOWHERE - words.earliness.take(columns, axis=1),
        lent=_neighbours_words(index, words, column_of.take(neighbours) * beside),
    )


def _neighbours(index: Index, view: View, pool: Array) -> tuple[Array, Array]:
    """Return a row for each distance: the slot that far from each of `pool`, and whether it is in
    the same group.
    """
    distances = np.array([distance for distance, _ in index.weights.neighbours], np.intp)
    places = view.ids.searchsorted(index.ids.values.take(pool)) + distances[:, None]
    slots = view.slots.take(places, mode="clip") if len(view.slots) else np.zeros_like(places)
    groups = index.groups.values
    return slots, (places >= 0) & (places < len(view.slots)) & (
        groups.take(slots) == groups.take(pool)
    )


def _own_words(index: Index, matches: Matches, column_of: Array, width: int) -> _Words:
    """Return the best occurrence of each term among the slots that `column_of` gives to each
    column.
    """
    columns = column_of.take(matches.slots)
    at = (columns > 0).nonzero()[0]
    forms = matches.form_ends.searchsorted(at, side="right")
    cells = matches.form_terms.take(forms) * width + columns.take(at)

    likeness, sureness = matches.form_likeness.take(forms), matches.form_sureness.take(forms)
    earliness = (NOWHERE - matches.positions[at].astype(float)) * (
        likeness >= index.weights.same_stem
    )
    directness = sureness * ~matches.form_is_synonym.take(forms)
    tables = np.zeros((len(_Words._fields), len(matches.idf) * width))
    for table, entries in zip(
        tables, (matches.values.take(at), likeness, sureness, directness, earliness), strict=True
    ):
        np.maximum.at(table, cells, entries)
    return _Words(*tables.reshape(len(tables), -1, width))


def _with_inherited_words(
    index: Index, view: View, matches: Matches, column_of: Array, own: _Words
) -> _Words:
    """Return `own` with each document also given the words of the documents that it replaced."""
    heir_columns = column_of.take(view.heirs)
    lending = ((heir_columns > 0) & (column_of.take(view.lenders) == 0)).nonzero()[0]
    if not len(lending):
        return own
    heir_column_of = np.zeros_like(column_of)
    heir_column_of[view.lenders.take(lending)] = heir_columns.take(lending)
    inherited = _own_words(index, matches, heir_column_of, own.values.shape[1])
    return _Words(
        # a word that outlives a correction is its subject
        own.values + index.weights.inherited * inherited.values,
        np.maximum(own.likeness, inherited.likeness),
        np.maximum(own.sureness, inherited.sureness),
        np.maximum(own.directness, inherited.directness),
        np.maximum(own.earliness, inherited.earliness),
    )


def _neighbours_words(index: Index, words: _Words, neighbour_columns: Array) -> Array:
    shares = np.array([share for _, share in index.weights.neighbours])
    offered = words.values.take(neighbour_columns, axis=1) * shares[:, None]
    return np.asarray(offered.max(axis=1, initial=0))
