"""The dry run: the whole discovery, with each question to the LLM priced instead of asked."""

from dataclasses import dataclass, field, replace

from talkpoint_core.clients import GatewayClient
from talkpoint_core.contracts import gateway
from talkpoint_core.contracts.api import DiscoverySettings
from talkpoint_core.contracts.learning import Price, Questions
from talkpoint_core.contracts.outcomes import DiscoveryEstimate
from talkpoint_core.sentences import split_sentences
from talkpoint_orchestrator.discovery.loop import find
from talkpoint_orchestrator.jobs import RunningJob

NO_LLM = (
    "No LLM is configured, so a discovery costs nothing. These figures are for one with an LLM."
)


@dataclass(frozen=True)
class _Tally(GatewayClient):
    """Notes each question, and lets the ads' own words stand for the answer."""

    questions: Questions = field(default_factory=Questions)

    async def writer(self) -> gateway.Writer:
        return gateway.Writer(model="dry run")

    async def write(self, request: gateway.WriteRequest) -> gateway.Written:
        self.questions.writes.append(request)
        text = request.exemplars[0]
        sentences = (text[start:end] for start, end in split_sentences(text))
        return gateway.Written(text=max(sentences, key=len, default=text), summary=None)

    async def same_argument(self, request: gateway.CompareRequest) -> bool:
        self.questions.comparisons.append(request)
        return True

    async def name_theme(self, request: gateway.NameRequest) -> str:
        self.questions.names.append(request)
        return f"Theme {len(self.questions.names)}"


async def estimate(job: RunningJob) -> DiscoveryEstimate:
    return await job.step(_rehearse)  # as one step, since the tally does not survive a restart


async def _rehearse(job: RunningJob) -> DiscoveryEstimate:
    tally = _Tally(job.rt.gateway.replicas)
    rehearsal = replace(job, rt=replace(job.rt, gateway=tally))
    found = await find(rehearsal, DiscoverySettings(**job.request))
    price = await job.rt.gateway.ask("/v1/prices", Price, tally.questions)
    model = (await job.rt.gateway.writer()).model
    return DiscoveryEstimate(
        model=model,
        arguments=found.arguments,
        expected=price.expected,
        at_output_limit=price.at_output_limit,
        warnings=found.warnings + ([] if model else [NO_LLM]),
    )
