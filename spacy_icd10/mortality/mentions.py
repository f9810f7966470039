"""What stage 2 reads: the codes that stand on a certificate, each with its place."""

from ..value import Value


class Mention(Value):
    """One code on one line. A certificate's mentions are in the order of the form."""

    code: str
    slot: int  # its line: from 0 in Part I, or certificate.PART2 or certificate.INJURY
    # Its place in the causal sequence: 0 for the first line used, and one more for each further line and
    # each "due to" within a line. In Part II and the injury description, the same as `slot`.
    level: int
    is_remote: bool = False  # the words put it in the past: "old", "remote", "10 years ago"
    is_primary: bool = False  # the words say that a cancer began there
    is_written: bool = False  # the code itself stood on the line, in place of words
