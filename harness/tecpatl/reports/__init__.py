"""Tables, charts and the static site."""
