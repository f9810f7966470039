"""Coding many certificates without making Docs: the coder, its worker processes, files and frames."""
