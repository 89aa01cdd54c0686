"""The parts that `Store` is made of."""
