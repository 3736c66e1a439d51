"""Every limit on input. Each is well above real use, and docs/importing.md lists them."""

# A million rows of the web export are 2.6 GB.
MAX_UPLOAD_BYTES = 4 << 30
MAX_UNPACKED_BYTES = 8 << 30
# The web export packs 7 to 1, and one repeated byte 1,000 to 1. Small files may pack as they like.
MAX_PACKING_RATIO = 500
ALWAYS_UNPACKED_BYTES = 256 << 20
MAX_PARQUET_ROWS = 50_000_000
MAX_ARCHIVE_LAYERS = 3
MAX_ARCHIVE_FILES = 10_000
# A workbook's table of distinct strings is the one part of any format that is held in memory.
MAX_WORKBOOK_STRING_BYTES = 512 << 20

MAX_ROW_CHARS = 16_000_000
MAX_COLUMNS = 2_000
MAX_NESTING = 32

# A 10,000-word ad has about 65,000 characters.
MAX_TEXT_CHARS = 200_000
MAX_TEXTS = 200
MAX_ID_CHARS = 255
MAX_LABEL_CHARS = 500
MAX_OWN_CHARS = 1_000_000
