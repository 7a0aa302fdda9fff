"""The HTTP server: our own API, those of Perspective and OpenAI, and the console."""
