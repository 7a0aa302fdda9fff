"""Labelling events in the three stages of Moon et al. 2023."""
