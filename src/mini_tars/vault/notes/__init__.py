"""Parsing and editing the text of notes, without touching the disk."""
