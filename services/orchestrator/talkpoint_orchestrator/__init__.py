"""The orchestrator: the public API. It validates, stores and sequences."""
