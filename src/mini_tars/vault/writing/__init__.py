"""Writing to a vault: the plan of a change, and the one way in which it is applied and committed."""
