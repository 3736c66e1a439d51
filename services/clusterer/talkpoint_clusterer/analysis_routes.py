"""The routes that serve the analyses."""

from fastapi import APIRouter

from talkpoint_clusterer import heads
from talkpoint_clusterer.layout import lay_out
from talkpoint_clusterer.topics import find_topics
from talkpoint_core.contracts import fitting as contract

router = APIRouter(prefix="/v1")


@router.post("/splits")
def split(body: contract.SplitRequest) -> contract.Split:
    """Split labelled texts 60/20/20, with copies on one side."""
    return contract.Split(parts=heads.split(body))


@router.post("/heads")
def fit_head(body: contract.HeadRequest) -> contract.Head:
    """Fit a logistic head on labelled vectors."""
    return heads.fit(body)


@router.post("/topics")
def topics(body: contract.TopicRequest) -> contract.Topics:
    """Fit LDA, and give each text its likeliest topic."""
    return find_topics(body)


@router.post("/layouts")
def layout(body: contract.LayoutRequest) -> contract.Layout:
    """Place vectors on a plane."""
    return contract.Layout(points=lay_out(body.vectors, body.seed))
