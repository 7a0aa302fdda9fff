"""Terms, their evidence, and matching them."""
