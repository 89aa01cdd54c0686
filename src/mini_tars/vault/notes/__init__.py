"""Notes as text in and text out, with no disk."""
