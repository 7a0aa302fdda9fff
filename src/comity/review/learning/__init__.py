"""Learning from a community's decisions: terms to propose, and corrections to its scores."""
