"""The routes of the living catalogue: they validate, delegate and return."""
