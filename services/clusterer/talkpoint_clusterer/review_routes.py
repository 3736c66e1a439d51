"""The routes that serve the living catalogue."""

from fastapi import APIRouter

from talkpoint_clusterer.calibration import calibrate
from talkpoint_core.contracts.learning import FitRequest, Fits

router = APIRouter(prefix="/v1")


@router.post("/fits")
def fits(body: FitRequest) -> Fits:
    """Fit each argument's vector and threshold to judgements: on all of them, and in folds."""
    return calibrate(body)
