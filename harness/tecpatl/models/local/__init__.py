"""Models that run under Ollama with no key: on a server that we start, or on the user's own."""
