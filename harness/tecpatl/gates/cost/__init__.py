"""What a design costs in silicon, and the `score` gate. docs/challenges.md has the recipe."""
