"""Folding disguises, finding words and naming the language."""
