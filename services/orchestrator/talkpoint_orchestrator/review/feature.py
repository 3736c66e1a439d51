"""What this package adds to the orchestrator."""

from talkpoint_orchestrator.discovery.dry_run import estimate
from talkpoint_orchestrator.feature import Feature
from talkpoint_orchestrator.review.calibration import calibrate
from talkpoint_orchestrator.review.llm_judge import judge_with_llm
from talkpoint_orchestrator.review.routes import catalogue, judgements, watch
from talkpoint_orchestrator.review.scanning import scan
from talkpoint_orchestrator.review.watch import keep_watch
from talkpoint_orchestrator.review.webhooks import deliver

FEATURE = Feature(
    routers=[catalogue.router, judgements.router, watch.router],
    jobs={"calibration": calibrate, "judging": judge_with_llm, "scan": scan, "estimate": estimate},
    background=[keep_watch, deliver],
)
