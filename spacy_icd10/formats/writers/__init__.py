"""The output formats, one a file.

Tables are written in blocks of some hundred rows. A block is held by column, so that one search of a
column can tell that none of its cells needs escaping.
"""
