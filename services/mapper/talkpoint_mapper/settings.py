"""The mapper's settings."""

from pydantic import Field, SecretStr

from talkpoint_core.settings import Settings


class MapperSettings(Settings):
    qdrant_url: str | None = Field(
        None, description="A Qdrant server. Without one, Qdrant runs inside the mapper."
    )
    qdrant_api_key: SecretStr | None = Field(None, description="That server's key.")
