"""`python -m talkpoint`."""

from talkpoint.cli import main

main()
