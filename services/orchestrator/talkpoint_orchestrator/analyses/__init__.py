"""Who pushes which argument, to whom and when."""
