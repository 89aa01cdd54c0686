"""What a model sends and sees, with no protocol attached."""
