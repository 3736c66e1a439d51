"""Assembles the orchestrator."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, closing
from functools import partial

from fastapi import FastAPI
from sqlalchemy import select
from starlette.middleware import Middleware

from talkpoint_core.access import Listening
from talkpoint_core.app import create_service
from talkpoint_core.clients import ClustererClient, EmbedderClient, GatewayClient, MapperClient
from talkpoint_core.replicas import Replicas
from talkpoint_orchestrator.analyses import feature as analyses
from talkpoint_orchestrator.catch_up import keep_up
from talkpoint_orchestrator.discovery.loop import discover
from talkpoint_orchestrator.feature import Feature
from talkpoint_orchestrator.imports import import_file
from talkpoint_orchestrator.jobs import JobEngine
from talkpoint_orchestrator.operations import routes as administration
from talkpoint_orchestrator.operations.access import KeyCheck
from talkpoint_orchestrator.operations.admission import Admission
from talkpoint_orchestrator.operations.idempotency import Idempotency
from talkpoint_orchestrator.operations.keyring import Keyring
from talkpoint_orchestrator.operations.supervision import supervised
from talkpoint_orchestrator.operations.upkeep import Upkeep
from talkpoint_orchestrator.review import feature as review
from talkpoint_orchestrator.review.settings import WatchSettings
from talkpoint_orchestrator.routes import ads, exports, jobs, projects
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.settings import OrchestratorSettings
from talkpoint_orchestrator.store.database import Database
from talkpoint_orchestrator.web import feature as web

MAX_BODY = 128 * 2**20

_CORE = Feature(
    routers=[projects.router, ads.router, jobs.router, exports.router, administration.router],
    jobs={"import": import_file, "discovery": discover},
    background=[keep_up],
)
_FEATURES = [review.FEATURE, analyses.FEATURE, _CORE, web.FEATURE]


def create_app(
    settings: OrchestratorSettings, local: Mapping[str, FastAPI], listening: Listening
) -> FastAPI:
    """`local` holds the app of each service that has no URL, to run in this process."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            connect = partial(_connect, stack, settings, local)
            app.state.runtime = rt = Runtime(
                db=stack.enter_context(closing(Database.open(settings.sql_url("talkpoint")))),
                embedder=EmbedderClient(await connect("embedder")),
                clusterer=ClustererClient(await connect("clusterer")),
                gateway=GatewayClient(await connect("llm-gateway")),
                mapper=MapperClient(await connect("mapper")),
                uploads=settings.folder("uploads"),
                watching=WatchSettings(),
                lasting=listening.owner_key is not None,
            )
            work = {kind: run for feature in _FEATURES for kind, run in feature.jobs.items()}
            app.state.jobs = JobEngine(rt, work, settings)
            app.state.keyring = Keyring(rt.db, settings.api_key, listening)
            app.state.upkeep = Upkeep(rt, app.state.jobs, app.state.keyring)
            app.state.check_ready = partial(_check_ready, rt)
            await stack.enter_async_context(app.state.upkeep.running())
            loops = [partial(run, rt) for feature in _FEATURES for run in feature.background]
            await stack.enter_async_context(supervised(loops))
            yield

    routers = [router for feature in _FEATURES for router in feature.routers]
    return create_service(
        "orchestrator",
        *routers,
        check=KeyCheck(settings.rate_limit(exposed=listening.exposed)),
        lifespan=lifespan,
        middleware=[
            Middleware(Admission, settings),
            Middleware(Idempotency, settings.takeover_seconds),
        ],
        max_body_size=MAX_BODY,
    )


async def _connect(
    stack: AsyncExitStack, settings: OrchestratorSettings, local: Mapping[str, FastAPI], name: str
) -> Replicas:
    if urls := settings.service_urls()[name]:
        replicas = Replicas.from_urls(name, urls, settings.service_token)
    else:
        await stack.enter_async_context(local[name].router.lifespan_context(local[name]))
        replicas = Replicas.from_app(name, local[name], settings.service_token)
    return await stack.enter_async_context(aclosing(replicas))


async def _check_ready(rt: Runtime) -> None:
    """Ready means that the live path works."""
    await rt.db.read(lambda connection: connection.scalar(select(1)))
    await rt.embedder.check_ready()
    await rt.mapper.check_ready()
