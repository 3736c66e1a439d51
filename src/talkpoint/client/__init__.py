"""The Python client of the public API."""

from talkpoint.client.admin import AdminCalls
from talkpoint.client.analyses import AnalysesCalls
from talkpoint.client.review import ReviewCalls


class Client(ReviewCalls, AnalysesCalls, AdminCalls):
    """A failure raises the `talkpoint_core.errors` error that the server named."""
