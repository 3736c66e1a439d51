"""What this package adds to the orchestrator."""

from talkpoint_orchestrator.feature import Feature
from talkpoint_orchestrator.web.pages import entrance, exploring, managing, reviewing

FEATURE = Feature(routers=[exploring.router, reviewing.router, managing.router, entrance.router])
