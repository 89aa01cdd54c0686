"""Helpers that know nothing of facts or notes."""
