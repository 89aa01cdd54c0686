"""The rules about facts, which `Service` applies: writing, removing, importing and checking."""
