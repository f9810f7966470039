"""The shipped network: an encoder reads a phrase, and all its words propose codes at once.

`layers` defines it for NumPy and PyTorch alike, `runtime` codes with the first and `trainer` learns with the
second. `layout` holds the index arithmetic that they share, and `network` is the Thinc model.
"""
