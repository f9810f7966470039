"""The dictionary, the classifiers and the networks. Nothing here knows about a Doc."""
