"""Errors that a user can act on. The command prints them without a traceback."""


class Icd10Error(ValueError):
    """The base of this package's errors. Messages never quote the text of a certificate."""


class InputError(Icd10Error):
    """A file, frame or option cannot be used as given."""


class PipelineError(Icd10Error):
    """A pipeline is untrained, incomplete, damaged or from a newer release."""
