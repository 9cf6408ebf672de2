"""Fresh tasks from a seed. docs/generating.md says how to use them, and how to add a family."""
