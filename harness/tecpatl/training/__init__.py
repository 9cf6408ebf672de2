"""Prompts and rewards, for those who train models."""
