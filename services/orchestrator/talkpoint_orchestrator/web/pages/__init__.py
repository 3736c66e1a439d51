"""The pages: each asks the API, and hands the answers to a template."""
