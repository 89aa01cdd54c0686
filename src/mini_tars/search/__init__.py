"""Keyword search in memory: ids and text go in, and ranked ids come out.

It knows no SQL, MCP or files. Callers use `collection`. A search passes through these in turn:

    language.query   the question's terms, and what it asks for
    lexicon          the indexed terms that may stand for each of them
    matching         where those occur in the `index`, with their BM25 scores
    evidence         a closer look at the best documents of the `view`
    ranking          their order, with `confidence` telling which are weak

Nothing is imported here, so that NumPy loads only when it is needed.
"""
