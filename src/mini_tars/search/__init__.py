"""Keyword search in memory. Ids and text go in, ranked ids come out; it knows no SQL, MCP or files."""
