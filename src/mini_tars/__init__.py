"""A local memory server for coding assistants. docs/python.md lists what is public."""

__version__ = "0.4.0"
