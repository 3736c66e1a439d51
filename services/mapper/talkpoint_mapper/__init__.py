"""The mapper: the index, the search, thresholds and evidence."""
