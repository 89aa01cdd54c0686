"""The clients: where each keeps its files, and putting mini-tars into them or taking it out."""
