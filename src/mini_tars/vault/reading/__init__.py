"""The vault as it is now, and the answers about it."""
