"""What is made from stored ads and matches: tables, statistics and the report."""
