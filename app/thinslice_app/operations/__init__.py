"""Health, metrics, limits and the model card."""
