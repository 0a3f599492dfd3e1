"""Records: the tables, their migrations and transactions."""
