"""talkpoint's command line, its Python client (`talkpoint.client`) and the one-process wiring."""
