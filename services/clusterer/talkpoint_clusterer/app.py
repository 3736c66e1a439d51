"""The clusterer's HTTP routes."""

from fastapi import APIRouter, FastAPI

from talkpoint_clusterer import analysis_routes, review_routes
from talkpoint_clusterer.claim_clusters import cluster_claims
from talkpoint_clusterer.claim_model import examples
from talkpoint_clusterer.extractive import extract
from talkpoint_clusterer.kmeans import cluster_creatives
from talkpoint_clusterer.merging import propose_merges
from talkpoint_clusterer.themes import assign_themes
from talkpoint_core.access import ServiceToken
from talkpoint_core.app import create_service
from talkpoint_core.contracts import clusterer as contract
from talkpoint_core.settings import Settings

router = APIRouter(prefix="/v1")


@router.get("/claim-examples")
def claim_examples() -> contract.ClaimExamples:
    """Sentences whose vectors `/clusters` and `/extractions` need."""
    return contract.ClaimExamples(texts=list(examples()))


@router.post("/clusters")
def clusters(body: contract.ClusterRequest) -> contract.Clusters:
    """Cluster one theme's creatives. The largest cluster comes first."""
    if not body.creatives:
        found = []
    elif body.clustering == "k-means":
        found = cluster_creatives(body.creatives, body.seed)
    else:
        found = cluster_claims(body)
    return contract.Clusters(clusters=sorted(found, key=lambda cluster: -cluster.creatives))


@router.post("/extractions")
def extractions(body: contract.ExtractRequest) -> contract.Extracted:
    """Pick each cluster's argument from its own sentences."""
    return contract.Extracted(quotes=extract(body))


@router.post("/merge-candidates")
def merge_candidates(body: contract.MergeRequest) -> contract.MergeCandidates:
    """Propose which new arguments repeat another."""
    return contract.MergeCandidates(merges=propose_merges(body))


@router.post("/themes")
def themes(body: contract.ThemeRequest) -> contract.Themes:
    """Find a theme for each argument that has none."""
    return contract.Themes(themes=assign_themes(body))


def create_app(settings: Settings) -> FastAPI:
    return create_service(
        "clusterer",
        router,
        review_routes.router,
        analysis_routes.router,
        check=ServiceToken(settings.service_token),
    )
