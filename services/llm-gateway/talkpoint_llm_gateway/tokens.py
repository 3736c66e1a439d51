"""Token counts without the model's tokenizer, erring on the high side."""

BYTES_PER_TOKEN = 3


def estimate_tokens(data: bytes) -> int:
    return -(-len(data) // BYTES_PER_TOKEN)


def fit(texts: list[str], tokens: int) -> list[str]:
    """Shorten the longest texts until all of them together fit."""
    encoded = [text.encode() for text in texts]
    room = share = max(tokens, 0) * BYTES_PER_TOKEN
    for done, size in enumerate(sorted(map(len, encoded))):
        share = room // (len(encoded) - done)
        if size > share:
            break
        room -= size
    return [
        text if len(data) <= share else data[: max(share - 3, 0)].decode(errors="ignore") + "…"
        for text, data in zip(texts, encoded, strict=True)
    ]
