"""ICD-10 coding of death certificates for spaCy."""

from .about import __version__
from .certificate import Certificate

__all__ = ["Certificate", "__version__"]
