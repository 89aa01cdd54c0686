"""English and Portuguese, as search reads them. Nothing here loads NumPy."""
