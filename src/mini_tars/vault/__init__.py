"""Vault mode, which offers an Obsidian vault's notes as tools.

It is loaded only when a vault is configured.
"""
