"""The parts that `Service` is made of: writing, removing, importing and choosing facts."""
