"""From sound to timed words, and from words to units."""
