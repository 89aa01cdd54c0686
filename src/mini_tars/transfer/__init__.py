"""Importing and exporting: our own exports, rule files, and other programs' memories."""
