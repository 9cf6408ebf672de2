"""Prompts, extraction and the repair loop."""
