"""One reader for each file format. Each gives tables, and knows nothing about ads."""
