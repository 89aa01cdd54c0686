"""Writing to a vault: the plan of a change, and the one way to apply and commit it."""
