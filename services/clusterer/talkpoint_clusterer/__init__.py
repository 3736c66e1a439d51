"""The clusterer: everything that is fitted on vectors."""
