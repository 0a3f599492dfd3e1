"""Finding a face, following it, and cutting the two views that the encoders see."""
