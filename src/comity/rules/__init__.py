"""Norms, and the rules that switch them on."""
