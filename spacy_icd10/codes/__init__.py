"""ICD-10 itself: how codes are spelled, which are valid, and how they are grouped."""
