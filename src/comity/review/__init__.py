"""Chat and its review, on top of the store: the queue, decisions, terms and rules."""
