"""The stems are the same with PyStemmer and without it."""

import re

import pytest
from snowballstemmer.english_stemmer import EnglishStemmer
from snowballstemmer.portuguese_stemmer import PortugueseStemmer
from support import ROOT

from mini_tars.common.text import fold
from mini_tars.search.language import stemming


def test_the_stemmers_in_python_agree_with_those_in_c(monkeypatch):
    pytest.importorskip("Stemmer", reason="PyStemmer has no wheel for this Python")
    texts = [ROOT / "evals/data/devteams.json", ROOT / "evals/data/fieldteams.json", *ROOT.glob("docs/*.md")]
    words = sorted({word for path in texts for word in re.findall(r"\w+", fold(path.read_text("utf-8")))})
    in_c = stemming.stems(words)
    monkeypatch.setattr(stemming, "_ENGLISH", EnglishStemmer())
    monkeypatch.setattr(stemming, "_PORTUGUESE", PortugueseStemmer())
    assert len(words) > 5000
    assert stemming.stems(words) == in_c
