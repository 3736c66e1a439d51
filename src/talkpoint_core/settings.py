"""Settings that every service reads. Each field is the variable TALKPOINT_<FIELD>."""

from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from talkpoint_core import logs
from talkpoint_core.errors import InvalidInput


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TALKPOINT_", env_ignore_empty=True)

    data_dir: Path = Field(
        default_factory=lambda: user_data_path("talkpoint"),
        description="Where embedded databases and uploads live. By default the user's data folder.",
    )
    api_key: SecretStr | None = Field(
        None,
        description="On a server, an admin key of every project. In a command, the key to send.",
    )
    service_token: SecretStr | None = Field(
        None, description="The secret that the orchestrator shows the other four services."
    )
    log_level: logs.Level = Field("info", description="`info` logs a line for each request.")
    log_format: logs.Format = Field("json", description="How log lines are written to stderr.")

    def __init__(self, **overrides: Any) -> None:
        try:
            super().__init__(**overrides)
        except ValidationError as error:
            faults = (f"TALKPOINT_{str(f['loc'][0]).upper()}: {f['msg']}" for f in error.errors())
            raise InvalidInput("; ".join(faults)) from None

    def folder(self, name: str) -> Path:
        """A folder of the data folder that only its owner can read, made if it is missing."""
        path = self.data_dir / name
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return path
