"""What every route shares: the guard, uploads, paging and errors."""
