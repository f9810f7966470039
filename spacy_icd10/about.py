__version__ = "0.3.0"

# Written into every saved component. Raise it when what they store changes.
FORMAT_VERSION = 2
