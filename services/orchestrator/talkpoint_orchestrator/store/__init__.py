"""SQL, the one source of truth: a module for each kind of record."""
