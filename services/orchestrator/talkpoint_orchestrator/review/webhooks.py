"""Posts the feed to the operator's targets as Standard Webhooks: in order, and at least once."""

import asyncio
import hashlib
import logging
import random
import time
from dataclasses import dataclass
from datetime import UTC, datetime

import httpx
from pydantic import HttpUrl
from standardwebhooks import Webhook

from talkpoint_core.contracts.review import Event, Webhooks, WebhookState
from talkpoint_orchestrator.records import Project
from talkpoint_orchestrator.review import feed
from talkpoint_orchestrator.review.patrol import patrol
from talkpoint_orchestrator.review.store import deliveries
from talkpoint_orchestrator.runtime import Runtime

POLL_SECONDS = 1
TIMEOUT_SECONDS = 15
LEASE_SECONDS = TIMEOUT_SECONDS + 5  # after which another replica takes over from one that died
LONGEST_WAIT_SECONDS = 3600
EVENTS_PER_TURN = 500
GONE = "HTTP 410"

log = logging.getLogger(__name__)


async def deliver(rt: Runtime) -> None:
    """Each target has a loop of its own, so that a slow one holds up no other."""
    settings = rt.watching
    if not (settings.webhook_urls and settings.webhook_secret):
        return
    signer = Webhook(settings.webhook_secret.get_secret_value())
    async with httpx.AsyncClient(timeout=None) as http, asyncio.TaskGroup() as loops:
        for number, url in enumerate(settings.webhook_urls, 1):
            target = _Target(rt, http, signer, url, number)
            loops.create_task(patrol(rt, POLL_SECONDS, target.serve, settings.webhook_projects))


async def states(rt: Runtime, project: Project) -> Webhooks:
    settings, found = rt.watching, []
    if project.name in (settings.webhook_projects or [project.name]):
        for number, url in enumerate(settings.webhook_urls, 1):
            at, failures, _, error = await rt.db.read(deliveries.get, project.id, _key(url))
            found.append(
                WebhookState(target=number, cursor=str(at), failures=failures, error=error)
            )
    return Webhooks(webhooks=found)


@dataclass
class _Target:
    rt: Runtime
    http: httpx.AsyncClient
    signer: Webhook
    url: HttpUrl
    number: int
    is_gone: bool = False  # until the next start

    async def serve(self, project: Project) -> None:
        db, key = self.rt.db, (project.id, _key(self.url))
        seen = await db.read(deliveries.get, *key)
        if self.is_gone or seen.due > time.time():
            return
        events = (await feed.read(self.rt, project, seen.delivered, EVENTS_PER_TURN)).events
        held = await db.write(deliveries.update, *key, seen, LEASE_SECONDS) if events else None
        for event in events:
            if held is None:
                return
            if error := await self._post(event):
                log.warning("Webhook target %d did not take an event: %s", self.number, error)
                self.is_gone = error == GONE
                wait = min(2**held.failures, LONGEST_WAIT_SECONDS) * random.uniform(0.5, 1)
                failed = held._replace(failures=held.failures + 1, error=error)
                await db.write(deliveries.update, *key, failed, wait)
                return
            taken = held._replace(delivered=int(event.cursor), failures=0, error=None)
            lease = 0 if event is events[-1] else LEASE_SECONDS
            held = await db.write(deliveries.update, *key, taken, lease)

    async def _post(self, event: Event) -> str | None:
        """Return what went wrong, in words that hold no part of the URL."""
        body, now = event.model_dump_json(), datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": event.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self.signer.sign(event.id, now, body),
        }
        try:
            async with (
                asyncio.timeout(TIMEOUT_SECONDS),
                self.http.stream("POST", str(self.url), content=body, headers=headers) as answer,
            ):
                return None if answer.is_success else f"HTTP {answer.status_code}"
        except (httpx.HTTPError, TimeoutError) as error:
            return type(error).__name__


def _key(url: HttpUrl) -> str:
    return hashlib.sha256(str(url).encode()).hexdigest()[:24]
