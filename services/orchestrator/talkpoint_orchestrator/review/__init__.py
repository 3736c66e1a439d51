"""The living catalogue: edits, judgements, calibration and proposals."""
