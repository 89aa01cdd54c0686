"""Every weight of the ranking. docs/scoreboard.md shows what each technique is worth."""

from typing import NamedTuple


class Weights(NamedTuple):
    # BM25, set for short texts.
    k1: float = 0.6
    b: float = 0.4
    # Idf is computed as if this many unrelated documents were present too. In a small collection,
    # where counts say little, it then treats words about equally.
    prior_documents: int = 100

    # What a term of the query counts for, an ordinary word being 1.
    extra: float = 0.7  # a part of a word, or an identifier's spelling
    everyday: float = 0.6
    light: float = 0.3  # a verb that fits any subject
    keyword: float = 0.8  # another word that the answer may be written with

    # How much of a match each kind of form is, an identical term being 1.
    same_stem: float = 0.75
    other_language: float = 0.5  # the same stem, in the language that the query is not in
    same_beginning: float = 0.7  # times the share of the two words that is common
    guess: float = 0.5
    synonym: float = 0.65  # at 0, the thesaurus is not used
    member: float = 0.65  # of the kind that was asked about
    kind: float = 0.25  # of the member that was asked about
    below_exact: float = 0.85  # a look-alike is worth at most this much of the poorest true match
    irregular_forms: bool = True  # "went" has the stem of "go"

    # Facts stored one after another on one day are often one thought, and the later ones omit its
    # subject. These are the distances to a document's neighbours, and the share of a word's score
    # that each lends.
    neighbours: tuple[tuple[int, float], ...] = ((-1, 0.6), (-2, 0.5), (1, 0.35), (2, 0.3))
    inherited: float = 0.7  # a word in a document that this one replaced
    generations: int = 4  # how far down a chain of replacements a word is handed

    # Each of these is the most that it adds to a score, as a share of that score.
    coverage: float = 0.8  # having every word of the query
    alike_coverage: float = 0.75  # the part of that which a look-alike or a synonym earns
    early: float = 0.4  # opening with one: a statement begins with its subject
    answer: float = 0.4  # having the kind of answer that is asked for
    # Being dated in the time asked about, times that time's idf. At 0, times are plain words.
    period: float = 0.35

    # The weak flag. A pair is for a document without keywords, and for one with them, which has
    # more ways to match.
    weak_below: tuple[float, float] = (0.55, 0.74)  # of what the query asks for
    # Added to that share for each rare word found: a long question has words to spare.
    word_gain: float = 0.11
    unknown_name: float = 4.0  # how much more it counts to lack a name that no document has
    # Of a search's keywords, any document on its topic has this many.
    keywords_by_chance: tuple[float, float] = (1.1, 3.2)
    keyword_gain: float = 0.45  # what each one beyond those adds to the share
