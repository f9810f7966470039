"""From the text of a line to its words. Each language's data is in data/<language>/."""
