"""Reading a vault: its current notes, their search index, and the answers of the tools that read."""
