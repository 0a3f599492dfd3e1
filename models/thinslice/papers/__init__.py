"""Methods that are here to reproduce papers: two recipes' networks, and ways to adapt."""
