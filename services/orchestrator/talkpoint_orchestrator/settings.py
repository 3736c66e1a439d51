"""The orchestrator's settings."""

import re

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, field_validator

from talkpoint_core.settings import Settings

EXPOSED_REQUESTS_PER_SECOND = 500

_URLS = "Comma-separated URLs of the {}'s replicas. Without any, it runs in this process."


class OrchestratorSettings(Settings):
    embedder_url: str | None = Field(None, description=_URLS.format("embedder"))
    clusterer_url: str | None = Field(None, description=_URLS.format("clusterer"))
    llm_gateway_url: str | None = Field(None, description=_URLS.format("gateway"))
    mapper_url: str | None = Field(None, description=_URLS.format("mapper"))
    database_url: SecretStr | None = Field(
        None, description="A `postgresql://` URL, for data and jobs. Without one, SQLite is used."
    )
    requests_per_second: NonNegativeInt | None = Field(
        None,
        description="The limit for each key on each replica, 0 for none. "
        f"By default none on loopback, and {EXPOSED_REQUESTS_PER_SECOND} elsewhere.",
    )
    live_requests: PositiveInt = Field(
        256,
        description="How many calls of `/ads` and `/map` a replica holds before it answers 429.",
    )
    live_bytes: PositiveInt = Field(
        2_000_000, description="How many bytes of such calls it holds before it answers 429."
    )
    live_timeout_seconds: PositiveFloat = Field(
        60, description="How long a small call of those waits for an embedder or a mapper."
    )
    takeover_seconds: float = Field(
        15, ge=1, description="How long a replica may be silent before others take over its work."
    )

    @field_validator("database_url")
    @classmethod
    def _names_postgres(cls, url: SecretStr | None) -> SecretStr | None:
        if url is None:
            return None
        scheme = r"^postgres(ql)?(\+psycopg)?://"
        named, found = re.subn(scheme, "postgresql+psycopg://", url.get_secret_value())
        if not found:
            raise ValueError("give a URL like postgresql://USER:PASSWORD@HOST/DATABASE")
        return SecretStr(named)

    def service_urls(self) -> dict[str, str | None]:
        return {
            "embedder": self.embedder_url,
            "clusterer": self.clusterer_url,
            "llm-gateway": self.llm_gateway_url,
            "mapper": self.mapper_url,
        }

    def rate_limit(self, *, exposed: bool) -> int | None:
        if self.requests_per_second is None and exposed:
            return EXPOSED_REQUESTS_PER_SECOND
        return self.requests_per_second

    def sql_url(self, name: str) -> str:
        """The configured database, or else the SQLite file of this name in the data folder."""
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.folder('sql').resolve() / name}.sqlite"
