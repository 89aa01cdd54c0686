"""Keyword search in memory: ids and text go in, and ranked ids come out.

It knows no SQL, MCP or files.

Callers use `collection`. Nothing is imported here, so that NumPy loads only when it is needed.
"""
