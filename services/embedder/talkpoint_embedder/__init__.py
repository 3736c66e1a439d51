"""The embedder: text to vectors, for creatives and their passages."""

import os

# An idle OpenMP thread spins for milliseconds by default. Beside other work, that takes the core
# from the very thread it waits for. This has to be set before torch loads.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
