"""Live chat: a channel, its recent past, and what that adds to a verdict."""
