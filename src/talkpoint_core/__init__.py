"""Contracts, service clients, errors and the app skeleton that every service shares."""
