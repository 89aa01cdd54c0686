"""What each ranking technique is worth: the same questions, asked with that one turned off."""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

WITHOUT = {
    "Irregular forms (went, go)": {"language.stemming.BASE_FORMS": {}},
    "Word beginnings and typos": {"lexicon.Lexicon._akin": lambda *_: [], "lexicon.Lexicon.guesses": lambda *_: {}},
    "Exact spelling before inflections": {"lexicon.SAME_STEM": 1.0},
    "Less weight for everyday words": {"language.query.LIGHT": 1.0, "language.query.EVERYDAY": 1.0},
    "Share of the query's words": {"ranking.COVERAGE": 0},
    "Match near the start": {"ranking.EARLY": 0},
    "Identifiers exactly as written": {"ranking.VERBATIM": 0},
    "Kind of answer (when, how many)": {"ranking.ANSWER": 0},
    "Time in the question": {"language.query.split_period": lambda text, _: (text, "", [])},
    "Words of neighbouring facts": {"evidence.NEIGHBOURS": {1: 0}},
    "Words of the replaced fact": {"view.GENERATIONS": 0},
}


@contextmanager
def without(technique: str):
    with ExitStack() as patches:
        for name, value in WITHOUT[technique].items():
            patches.enter_context(patch(f"mini_tars.search.{name}", value))
        yield
