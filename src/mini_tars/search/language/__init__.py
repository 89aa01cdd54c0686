"""The analysis of English and Portuguese text for search. Nothing here loads NumPy."""
