"""Between the two stages: a certificate's phrases go out to stage 1, and their codes come back as mentions."""
