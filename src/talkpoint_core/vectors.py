"""Vectors as they travel between services: base64 float32, one row a vector."""

from typing import Annotated, Any

import numpy as np
import pybase64
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

Matrix = NDArray[np.float32]


def unit(vectors: NDArray[Any]) -> Matrix:
    """Scale each vector to length 1. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def to_bytes(vectors: Matrix) -> bytes:
    return vectors.astype("<f4", copy=False).tobytes()


def from_bytes(data: bytes, rows: int) -> Matrix:
    return np.frombuffer(data, "<f4").reshape(rows, -1 if rows else 0)


def to_base64(vectors: Matrix) -> str:
    return pybase64.b64encode_as_string(to_bytes(vectors))


def _encode(vectors: Matrix) -> dict[str, Any]:
    return {"rows": len(vectors), "data": to_base64(vectors)}


def _decode(value: object) -> Matrix:
    match value:
        case np.ndarray():
            return value
        case {"rows": int(rows), "data": str(data)} if rows >= 0:
            vectors = from_bytes(pybase64.b64decode(data, validate=True), rows)
            if not np.isfinite(vectors).all():
                raise ValueError("vectors must be finite")
            return vectors
    raise ValueError('expected {"rows": N, "data": base64 of little-endian float32}')


Vectors = Annotated[
    Matrix,
    PlainValidator(_decode),
    PlainSerializer(_encode, when_used="json"),
    WithJsonSchema(
        {
            "type": "object",
            "properties": {"rows": {"type": "integer"}, "data": {"type": "string"}},
            "required": ["rows", "data"],
        }
    ),
]
