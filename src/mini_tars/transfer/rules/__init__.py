"""Turning assistants' rule files, such as CLAUDE.md, into facts."""
