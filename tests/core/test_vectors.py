import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pydantic import TypeAdapter, ValidationError

from talkpoint_core.vectors import Vectors

WIRE = TypeAdapter(Vectors)
FINITE = st.floats(allow_nan=False, allow_infinity=False, width=32)


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2), elements=FINITE))
def test_vectors_cross_the_wire_unchanged(vectors):
    assert np.array_equal(WIRE.validate_json(WIRE.dump_json(vectors)), vectors)


def test_vectors_that_are_not_finite_are_refused():
    with pytest.raises(ValidationError, match="finite"):
        WIRE.validate_json(WIRE.dump_json(np.array([[1, np.nan]], np.float32)))


@pytest.mark.parametrize(
    "sent", [[[0.1]], {"rows": 3, "data": "AAAAAA=="}, {"rows": 1, "data": "!"}]
)
def test_other_shapes_are_refused(sent):
    with pytest.raises(ValidationError):
        WIRE.validate_python(sent)
