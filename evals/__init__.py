"""Retrieval scores and the speed benchmark. They measure the code that ships."""
