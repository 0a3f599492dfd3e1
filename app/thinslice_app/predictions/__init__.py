"""One video in, five scores out."""
