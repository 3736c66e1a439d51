"""Discovery: cluster, write, merge, map, and repeat on what is left."""
