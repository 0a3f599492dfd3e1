"""Sets of clips that the model is adapted to, and the versions fitted on them."""
