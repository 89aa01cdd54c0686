"""The parts that `Service` is made of."""
