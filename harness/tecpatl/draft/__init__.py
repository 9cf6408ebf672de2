"""From a paragraph of English to a Tiny Tapeout project. docs/draft.md describes it."""
