"""Fitting models, growing the lexicon and measuring both."""
