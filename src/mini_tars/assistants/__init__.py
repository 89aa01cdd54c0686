"""The programs that use the memory, and what they are told unasked."""
