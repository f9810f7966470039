"""Between the two stages: phrases go out to stage 1, and their codes come back as mentions."""
