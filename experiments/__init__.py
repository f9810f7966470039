"""The papers' ablations and CLEF runs. They are run from a clone, and are not installed."""
