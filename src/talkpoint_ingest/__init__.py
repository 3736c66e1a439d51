"""Files and Ad Library records to ads."""

from talkpoint_ingest.files import AdFile, open_ads
from talkpoint_ingest.limits import MAX_UPLOAD_BYTES
from talkpoint_ingest.notes import Notes
from talkpoint_ingest.options import ReadOptions
from talkpoint_ingest.records import parse_record

__all__ = ["MAX_UPLOAD_BYTES", "AdFile", "Notes", "ReadOptions", "open_ads", "parse_record"]
