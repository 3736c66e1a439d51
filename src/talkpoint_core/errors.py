"""One error hierarchy. Each error is also an RFC 9457 problem document."""

from typing import Any, ClassVar


class TalkpointError(Exception):
    """A failure whose message names the cause and, where there is one, the fix."""

    status: ClassVar[int] = 500
    code: ClassVar[str] = "internal-error"

    def problem(self) -> dict[str, Any]:
        return {
            "type": f"urn:talkpoint:{self.code}",
            "title": self.code.replace("-", " ").capitalize(),
            "status": self.status,
            "detail": str(self).encode(errors="replace").decode(),
        }


class Unauthorized(TalkpointError):
    status, code = 401, "unauthorized"


class Forbidden(TalkpointError):
    status, code = 403, "forbidden"


class NotFound(TalkpointError):
    status, code = 404, "not-found"


class Conflict(TalkpointError):
    status, code = 409, "conflict"


class TooLarge(TalkpointError):
    status, code = 413, "too-large"


class InvalidInput(TalkpointError):
    status, code = 422, "invalid-input"


class Overloaded(TalkpointError):
    """A queue is full. The same request can succeed shortly."""

    status, code = 429, "overloaded"


class Unavailable(TalkpointError):
    """A service that the request needs did not answer. The same request can succeed later."""

    status, code = 503, "unavailable"


class IndexMissing(TalkpointError):
    """The mapper has no index for this catalogue version. The orchestrator rebuilds it."""

    status, code = 409, "index-missing"


class EncoderChanged(TalkpointError):
    """Vectors of two different encoders were about to be compared."""

    status, code = 409, "encoder-changed"


class BadAnswer(TalkpointError):
    """The LLM refused, was cut off or broke the schema. Other requests are not affected."""

    status, code = 502, "bad-llm-answer"


class LlmFailed(TalkpointError):
    """The LLM's server cannot serve any request as configured."""

    status, code = 502, "llm-failed"


class OutOfFunds(TalkpointError):
    """The LLM account's credit or the run's budget is spent."""

    status, code = 402, "out-of-funds"


def from_problem(problem: dict[str, Any]) -> TalkpointError:
    """Rebuild the error that another service raised."""
    ours = (kind for kind in TalkpointError.__subclasses__() if kind.__module__ == __name__)
    kinds = {f"urn:talkpoint:{kind.code}": kind for kind in ours}
    return kinds.get(problem.get("type", ""), TalkpointError)(problem.get("detail", ""))
