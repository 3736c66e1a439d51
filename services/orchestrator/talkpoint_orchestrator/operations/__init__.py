"""Running in production: keys, limits, safe retries, deletion and backup."""
