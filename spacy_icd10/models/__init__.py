"""Stage 1: the dictionary, the classifiers and the networks. Phrases go in, and codes come out."""
