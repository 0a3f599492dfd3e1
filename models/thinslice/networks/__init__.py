"""The trained part: from a window of features to five scores."""
