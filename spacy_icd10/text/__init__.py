"""From the text of a line to its phrases. Each language's data is in data/<language>/."""
