"""From a file to upright frames and mono sound on one timeline."""
