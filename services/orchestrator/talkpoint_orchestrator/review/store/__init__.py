"""The tables of samples, calibrations, proposals and the feed, and the queries on them."""
