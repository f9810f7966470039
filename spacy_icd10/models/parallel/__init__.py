"""The BiLSTM with a parallel decoder: each word proposes codes, then the proposals settle among themselves.

`modules` defines the network in PyTorch, `trainer` fits it, and `runtime` runs its export without PyTorch.
`layout` holds the index arithmetic that the last two share.
"""
