"""Trying rules on a chat log."""
