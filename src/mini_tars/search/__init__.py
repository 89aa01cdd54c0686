"""Keyword search in memory. Ids and text go in, ranked ids come out; it knows no SQL, MCP or files.

`collection` is the way in. Nothing is imported here, so that NumPy loads only when it is needed.
"""
