"""What the person typed in past conversations, read from the assistants' own files for `learn`."""
