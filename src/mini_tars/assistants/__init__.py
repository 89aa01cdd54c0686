"""The assistant programs: setting each one up, and what their hooks tell them."""
