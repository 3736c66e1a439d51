"""The experiments of Islam and Goldwasser (arXiv 2404.10259), on the public sample of their ads."""
