"""From a labelled corpus to a complete model, and measuring one."""
