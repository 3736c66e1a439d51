"""The bodies of requests and answers: one module a service."""
