"""What a shell line runs, reads and writes. Nothing is ever run or expanded.

`syntax` splits a line into words, `wrappers` finds the programs behind `sudo` and its like, `runs`
says where each one runs, `patterns` matches them, and `effects` tells which files they touch.
"""
