"""Tunes the presets' encoders to tell arguments apart, and scores them."""
