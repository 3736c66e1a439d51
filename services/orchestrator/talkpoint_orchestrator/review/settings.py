"""The settings of watching. They are the operator's: no route can change them."""

import base64
import binascii
from typing import Annotated, Any

from pydantic import Field, HttpUrl, NonNegativeFloat, SecretStr, ValidationInfo, field_validator
from pydantic_settings import NoDecode

from talkpoint_core.settings import Settings


class WatchSettings(Settings):
    watch_seconds: NonNegativeFloat = Field(
        300, description="How often new unmatched ads are scanned for proposals. 0 is never."
    )
    webhook_urls: Annotated[list[HttpUrl], NoDecode] = Field(
        [], description="Where every event of the feed is posted, separated by commas."
    )
    webhook_projects: Annotated[list[str], NoDecode] = Field(
        [], description="The projects whose events are posted, separated by commas. Unset is all."
    )
    webhook_secret: SecretStr | None = Field(
        None, validate_default=True, description="`whsec_` and the base64 of 24 to 64 bytes."
    )

    @field_validator("webhook_urls", "webhook_projects", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("webhook_secret")
    @classmethod
    def _can_sign(cls, secret: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if info.data.get("webhook_urls") and not 24 <= _key_bytes(secret) <= 64:
            raise ValueError("webhooks need a secret: whsec_ and the base64 of 24 to 64 bytes")
        return secret


def _key_bytes(secret: SecretStr | None) -> int:
    text = secret.get_secret_value() if secret else ""
    try:
        return len(base64.b64decode(text.removeprefix("whsec_"), validate=True))
    except binascii.Error:
        return 0
