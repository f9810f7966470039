"""Training data, scoring, export and adaptation."""
