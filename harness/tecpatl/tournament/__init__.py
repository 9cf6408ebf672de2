"""A model proposes changes to a core, the judge decides, and the champion improves."""
