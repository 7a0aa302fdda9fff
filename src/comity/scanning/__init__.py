"""A verdict for every row of a file, written out and summed up."""
