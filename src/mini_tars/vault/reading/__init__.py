"""Reading a vault: its current notes, their search index, and the reading tools' answers."""
