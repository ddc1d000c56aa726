"""This module classifies a provider's errors: try again, give up on the episode, or give up on the run."""

import random

from pydantic_ai import exceptions as api

from steelenv.errors import printable
from steelenv.runner.agents import advice, error_patterns
from steelenv.runner.results.secrets import redacted

TRIES = 7
"""A request is sent at most this often. The six waits between the tries add up to over a minute."""
FIRST_WAIT = 1.0
"""This wait, in seconds, doubles each time, so the tries outlast a limit that is counted by the minute."""
LONGEST_WAIT = 900.0
"""A server that asks for a wait of more seconds than this is tried again after this many."""

FATAL_ERRORS = (api.ModelAuthenticationError, api.ModelNotFoundError, api.ModelQuotaExceededError)
"""Every other episode would meet these too, so they end the run."""

_GATEWAY_STATUSES = (502, 504)  # bad gateway, gateway timeout
_TRANSIENT_STATUSES = (408, 409, 429)  # request timeout, conflict, too many requests
_BUSY_STATUSES = (*_TRANSIENT_STATUSES, 503, 529)  # unavailable, overloaded
_MAX_JITTER = 1.25
"""A wait is up to this many times longer, at random, so that episodes fall out of step."""
_MAX_DESCRIPTION = 500
"""A description is cut to this many characters, since a proxy may answer with a whole web page."""


def is_context_overflow(error: Exception) -> bool:
    """Return whether the history no longer fits the model's context."""
    if is_cache_full(error):
        return False
    if isinstance(error, api.ModelContextWindowExceededError):
        return True
    status = error.status_code if isinstance(error, api.ModelHTTPError) else None
    return error_patterns.says_too_long(_server_text(error), status)


def is_cache_full(error: Exception) -> bool:
    """Return whether the requests under way do not fit the server together."""
    return error_patterns.says_cache_is_full(_server_text(error))


def is_malformed_call(error: Exception) -> bool:
    """Return whether the server could not parse the tool call that the model wrote."""
    return error_patterns.says_malformed_call(_server_text(error))


def is_refusal(error: Exception) -> bool:
    """Return whether the model declined, or a filter stopped its reply."""
    if isinstance(error, api.ContentFilterError):
        return True
    return error_patterns.says_reply_was_blocked(_server_text(error))


def is_blocked_prompt(error: Exception) -> bool:
    """Return whether a filter kept the request from the model."""
    return error_patterns.says_prompt_was_blocked(_server_text(error))


def is_too_many_pictures(error: Exception) -> bool:
    """Return whether the request holds more pictures than the server takes."""
    return error_patterns.picture_limit(_server_text(error)) is not None


def is_user_after_tool(error: Exception) -> bool:
    """Return whether the server has Mistral's rule on the order of messages."""
    return error_patterns.says_no_user_after_tool(_server_text(error))


def is_busy(error: Exception) -> bool:
    """Return whether the server itself answered, and only has no room for the request now."""
    if not isinstance(error, api.ModelAPIError) or not is_transient(error):
        return False
    if is_cache_full(error) or isinstance(error, api.ModelOverloadedError | api.ModelRateLimitError):
        return True
    return isinstance(error, api.ModelHTTPError) and error.status_code in _BUSY_STATUSES


def may_be_about_content(error: Exception) -> bool:
    """Return whether a request that held less might have been taken."""
    if isinstance(error, FATAL_ERRORS) or is_context_overflow(error):
        return False
    if isinstance(error, api.ModelHTTPError):
        return error.status_code not in _GATEWAY_STATUSES
    return isinstance(error, api.ModelAPIError) and not isinstance(error, api.ModelConnectionError)


def is_transient(error: Exception) -> bool:
    """Return whether the same request may succeed later."""
    if is_cache_full(error):
        return True
    # pydantic-ai calls a request rejected if it cannot succeed unchanged: an HTTP 400, 413 or 422, say, or
    # one that the library itself will not send.
    if isinstance(error, (*FATAL_ERRORS, api.ModelRequestRejectedError)):
        return False
    if error_patterns.says_no_pictures(_server_text(error)):  # llama.cpp and Ollama say so with a 500
        return False
    if isinstance(error, api.ModelHTTPError):
        return error.status_code in _TRANSIENT_STATUSES or error.status_code >= 500
    return isinstance(error, api.ModelAPIError)


def wait_after(error: Exception, failures: int) -> float:
    """Return the seconds to wait: what the server asks for, or else an exponential backoff."""
    retry_after = getattr(error, "retry_after", None)
    wait = FIRST_WAIT * 2 ** (failures - 1) if retry_after is None else max(retry_after, 0)
    return float(min(wait * random.uniform(1, _MAX_JITTER), LONGEST_WAIT))


def describe(error: Exception, with_advice: bool = True) -> str:
    """Return the error as one short line, with no secret in it, and what to do if that is known."""
    if isinstance(error, api.ModelHTTPError):
        text = f"HTTP {error.status_code}: {_message_in(error.body)}"
    elif isinstance(error, api.ModelEmptyResponseError):
        text = "its answer was no stream of events"
    else:
        text = _with_root_cause(error)
    one_line = printable(" ".join(redacted(text).split())[:_MAX_DESCRIPTION])
    return advice.joined(one_line, advice.for_error(error) if with_advice else "")


def _message_in(body: object) -> object:
    """Unwrap a body such as `{"error": {"message": ...}}`, in which either layer may be missing."""
    if isinstance(body, dict):
        body = body.get("error") or body.get("Error") or body  # Bedrock has the capitals
    if not isinstance(body, dict):
        return body
    message = body.get("message") or body.get("Message") or body
    metadata = body.get("metadata")
    if isinstance(metadata, dict) and metadata.get("raw"):  # OpenRouter keeps its host's own words there
        return f"{message}: {metadata['raw']}"
    return message


def _with_root_cause(error: Exception) -> str:
    """Return the error's text, followed by that of its deepest cause if it does not already hold it."""
    cause: BaseException = error
    while cause.__cause__ and str(cause.__cause__):
        cause = cause.__cause__
    if str(cause) in str(error):
        return str(error)
    return f"{str(error).rstrip('.')}: {cause}"


def _server_text(error: Exception) -> str:
    """Return what the server said about the request, which may be nothing."""
    # A limit on the account says nothing of the request, whatever its text names.
    if isinstance(error, (*FATAL_ERRORS, api.ModelRateLimitError)):
        return ""
    return str(error.body) if isinstance(error, api.ModelAPIError) else ""
