"""This module says what a user can do about a server's refusal."""

from pydantic_ai import exceptions as api

from steelenv.runner.agents import error_patterns
from steelenv.runner.agents.servers import ServedModel

NO_PICTURES = (
    "It takes no picture: give --steelenv-pictures=0, or serve a model that sees "
    "(for llama.cpp, with --mmproj)"
)
NO_TOOLS = (
    "It takes no tools: give --steelenv-single-turn, or serve a model that calls them (for llama.cpp, with a "
    "chat template that has them; for vLLM, with --enable-auto-tool-choice and --tool-call-parser)"
)
NO_SYSTEM = "It takes no system prompt: leave out --steelenv-system"

_UNAUTHORISED = (401, 403)
_NO_SUCH_PATH = (404, 405, 501)


def for_error(error: Exception) -> str:
    """Return what to do about an error whose own words show the cause, or an empty text."""
    text = str(error.body) if isinstance(error, api.ModelAPIError) else ""
    limit = error_patterns.picture_limit(text)
    if limit == 0 or error_patterns.says_no_pictures(text):
        return NO_PICTURES
    if limit:
        return f"Give --steelenv-pictures={limit}, or for vLLM raise --limit-mm-per-prompt"
    if error_patterns.says_tools_need_responses(text):
        return "Name the model with openai-responses:, or give --steelenv-effort=none"
    if error_patterns.says_no_tools(text):
        return NO_TOOLS
    if error_patterns.says_no_host_takes_settings(text):
        return "No host of the model takes them all: leave out a --steelenv-setting, or --steelenv-effort"
    return ""


def for_endpoint(served: ServedModel, error: Exception) -> str:
    """Return what to do about an error that may come of a choice of steelenv's, or an empty text."""
    if not isinstance(error, api.ModelHTTPError):
        return ""
    if error.status_code in _UNAUTHORISED and (withheld := served.withheld_keys()):
        return (
            f"The key in {withheld[0]} is not for this model's provider, and was not sent; "
            "put the server's own there, or in a --steelenv-header"
        )
    if served.is_unknown_deployment and error_patterns.says_no_encrypted_reasoning(str(error.body)):
        return "Name a deployment that does not reason with azure-chat:"
    if error.status_code in _NO_SUCH_PATH and served.api_format == "responses":
        if served.provider.name == "azure":
            return "If the deployment does not speak the Responses API, name it with azure-chat:"
        if not (served.provider.api_format or served.is_at_provider):
            return "If the server does not speak the Responses API, name the model with openai-chat:"
    return ""


def joined(cause: str, advice: str) -> str:
    """Return one line of a cause and the advice, if there is any."""
    return f"{cause.rstrip('.')}. {advice}" if advice else cause
