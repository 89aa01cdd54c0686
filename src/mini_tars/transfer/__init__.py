"""Importing and exporting: our JSON and Markdown exports, rule files, and other programs' memories."""
