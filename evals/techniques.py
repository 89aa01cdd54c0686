"""What each ranking technique is worth: the same questions, asked with that one turned off."""

from mini_tars.search.weights import Weights

WITHOUT = {
    "Irregular forms (went, go)": Weights(irregular_forms=False),
    "Word beginnings and typos": Weights(same_beginning=0, guess=0),
    "Exact spelling before inflections": Weights(same_stem=1),
    "Less weight for everyday words": Weights(light=1, everyday=1),
    "Thesaurus": Weights(synonym=0),
    "Share of the query's words": Weights(coverage=0),
    "Match near the start": Weights(early=0),
    "Kind of answer (when, how many)": Weights(answer=0),
    "Time in the question": Weights(period=0),
    "Words of neighbouring facts": Weights(neighbours=()),
    "Words of the replaced fact": Weights(generations=0),
}
