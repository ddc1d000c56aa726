"""This module sets up a provider's model in pydantic-ai, with all that each of its requests carries."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field

from pydantic_ai.exceptions import DeprecatedModelWarning
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from steelenv.errors import InputError, printable
from steelenv.runner.agents.clouds import bedrock_model, vertex_place
from steelenv.runner.agents.model_settings import model_settings
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.agents.request_options import Additions, filled_in
from steelenv.runner.agents.servers import ServedModel
from steelenv.runner.results.secrets import bare_url, keep_secret, redacted

_NO_KEY = "none"
"""An SDK that is given no key would look for one itself, or refuse to start."""
_KEY_HEADERS = {"api-key", "authorization", "x-api-key", "x-goog-api-key"}


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """A model at a server, with all that it takes to send it a request."""

    served: ServedModel = field(repr=False)
    model: Model
    options: AgentOptions = field(repr=False)
    settings: ModelSettings = field(repr=False)
    secrets: frozenset[str] = field(repr=False)
    """They are the key, and the secrets among the user's headers and settings."""
    sign_in: Callable[[], None] | None = None
    """It must be called on the event loop before each request."""

    @property
    def api_format(self) -> str:
        return self.served.api_format

    @property
    def url(self) -> str:
        """Return the server's address, with no credentials in it."""
        return bare_url(str(self.model.base_url)).rstrip("/")


def connect(served: ServedModel, options: AgentOptions) -> Endpoint:
    """Return the endpoint of a model, or raise if it does not take the options. No request is sent yet."""
    additions = filled_in(options.model_settings, options.headers)
    key = _api_key(served, additions)
    secrets = additions.secrets | ({key} if key else set())
    keep_secret(secrets)
    warnings.simplefilter("ignore", DeprecatedModelWarning)  # it would come with every request
    sign_in = None
    try:
        if served.api_format == "bedrock":
            bedrock = bedrock_model(served)
            model, sign_in = bedrock.model, bedrock.sign_in
        else:
            model = _model(served, key, additions)
        settings = model_settings(served, model, options.effort, additions)
    except InputError:
        raise
    except Exception as error:
        raise InputError(printable(redacted(f"{served.name}: {error}"))) from None

    if served.api_format in ("chat", "responses") and not served.is_openais:
        from steelenv.runner.agents.compatible import without_openai_headers

        settings["extra_headers"] = without_openai_headers(additions.headers, key)
    return Endpoint(
        served=served, model=model, options=options, settings=settings, secrets=secrets, sign_in=sign_in
    )


def _api_key(served: ServedModel, additions: Additions) -> str | None:
    """Return the key, a placeholder for a server that may need none, or None for a cloud's own sign-in."""
    if key := served.key():
        return key
    if any(name.lower() in _KEY_HEADERS for name in additions.headers):
        return _NO_KEY
    if served.provider.needs_key and served.is_at_provider:
        raise InputError(f"there is no API key: set {' or '.join(served.provider.key_variables)}")
    return _NO_KEY if served.provider.default_url else None


def _model(served: ServedModel, key: str | None, additions: Additions) -> Model:
    """Return pydantic-ai's model. Each SDK takes seconds to import, so only the one in use is."""
    if served.api_format == "anthropic":
        return _claude_model(served, key)
    if served.api_format == "gemini":
        from steelenv.runner.agents.gemini import gemini_model

        return gemini_model(served, key, additions.settings.get("extra_body"))

    from steelenv.runner.agents.compatible import compatible_model

    return compatible_model(served, key)


def _claude_model(served: ServedModel, key: str | None) -> Model:
    from anthropic import AsyncAnthropicVertex
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    if served.provider.name == "vertex":
        place = vertex_place()
        client = AsyncAnthropicVertex(project_id=place.project, region=place.location, base_url=served.url)
        return AnthropicModel(served.name, provider=AnthropicProvider(anthropic_client=client))
    return AnthropicModel(served.name, provider=AnthropicProvider(api_key=key, base_url=served.url))
