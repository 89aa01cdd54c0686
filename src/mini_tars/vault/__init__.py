"""Vault mode: an Obsidian vault's notes as tools. Loaded only when a vault is configured."""
