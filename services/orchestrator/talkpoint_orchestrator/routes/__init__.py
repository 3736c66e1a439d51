"""The public HTTP routes: they validate, delegate and return."""
