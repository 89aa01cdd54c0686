"""The tools and the prompt that a model can call, with no protocol attached."""
