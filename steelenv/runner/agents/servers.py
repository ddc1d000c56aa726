"""This module says where a provider's model is served, in which API format, and which key goes there.

An API format is the protocol that is spoken: `anthropic`, `bedrock`, `gemini`, or OpenAI's `chat` or
`responses`. Nothing here imports an SDK or sends a request.
"""

import os
import re
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from steelenv.errors import InputError

_OPENAI_REASONING_MODEL = re.compile(r"gpt-[5-9]|o\d|codex")
_OPENROUTER_KEY = "sk-or-"
"""Every key of OpenRouter's starts so."""


@dataclass(frozen=True, kw_only=True)
class Provider:
    """A provider is a service or a kind of server, which the prefix of a model's name chooses."""

    name: str
    api_format: str | None
    """With None, the format depends on the model and the server."""
    key_variables: tuple[str, ...] = ()
    url_variable: str | None = None
    default_url: str | None = None
    """With None, the cloud's SDK works it out from the region, or the user must give it."""
    path: str = ""
    """It is added to a URL that has no path."""
    needs_key: bool = False
    """Whether the server at the default URL does."""
    own_keys: str | None = None
    """This pattern finds a key that the provider itself issued. Its variable often holds another's."""
    own_models: str = ""
    """The names of the provider's own models start with this pattern."""

    def url_in_environment(self) -> str:
        """Return the value of its variable for a URL, or an empty text."""
        return os.environ.get(self.url_variable, "").strip() if self.url_variable else ""

    def is_default(self, url: str) -> bool:
        """Return whether the URL is the one that is used when nothing names another."""
        return self.default_url is not None and url.startswith(self.default_url)


_ANTHROPIC = Provider(
    name="anthropic",
    api_format="anthropic",
    key_variables=("ANTHROPIC_API_KEY",),
    url_variable="ANTHROPIC_BASE_URL",
    default_url="https://api.anthropic.com",
    needs_key=True,
    own_keys="^sk-ant-",
    own_models="claude",
)
_OPENAI = Provider(
    name="openai",
    api_format=None,
    key_variables=("OPENAI_API_KEY",),
    url_variable="OPENAI_BASE_URL",
    default_url="https://api.openai.com/v1",
    needs_key=True,
    own_keys="^sk-(proj|svcacct|admin)-|T3BlbkFJ",  # the last is "OpenAI" in base 64, which older keys hold
    own_models=r"gpt-\d|o\d|chatgpt|codex|ft:",
)
_GEMINI = Provider(
    name="gemini",
    api_format="gemini",
    key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    url_variable="GOOGLE_GEMINI_BASE_URL",
    default_url="https://generativelanguage.googleapis.com",
    needs_key=True,
    own_keys="^AIza",
    own_models="(models/)?gem(ini|ma)",
)
_OPENROUTER = Provider(
    name="openrouter",
    api_format="chat",
    key_variables=("OPENROUTER_API_KEY",),
    default_url="https://openrouter.ai/api/v1",
    needs_key=True,
)
_AZURE = Provider(
    name="azure",
    api_format="responses",
    key_variables=("AZURE_OPENAI_API_KEY",),
    url_variable="AZURE_OPENAI_ENDPOINT",
    path="/openai/v1",
)
PROVIDERS = {
    "anthropic": _ANTHROPIC,
    "openai": _OPENAI,
    "openai-chat": replace(_OPENAI, api_format="chat"),
    "openai-responses": replace(_OPENAI, api_format="responses"),
    "gemini": _GEMINI,
    "google": _GEMINI,
    "openrouter": _OPENROUTER,
    "vllm": Provider(
        name="vllm",
        api_format="chat",
        key_variables=("VLLM_API_KEY",),
        url_variable="VLLM_BASE_URL",
        default_url="http://localhost:8000/v1",
        path="/v1",
    ),
    "ollama": Provider(
        name="ollama",
        api_format="chat",
        key_variables=("OLLAMA_API_KEY",),
        url_variable="OLLAMA_BASE_URL",
        default_url="http://localhost:11434/v1",
        path="/v1",
    ),
    "bedrock": Provider(name="bedrock", api_format="bedrock"),
    "vertex": Provider(name="vertex", api_format=None),
    "azure": _AZURE,
    "azure-chat": replace(_AZURE, api_format="chat"),
}
"""This has the provider for each prefix of a model's name. A name with none is taken as `openai`'s."""


@dataclass(frozen=True, kw_only=True)
class ServedModel:
    """A model at a server, as far as that is known with no key and no request."""

    provider: Provider
    name: str
    """It has no prefix."""
    url: str | None
    """It is None where a cloud's SDK works it out."""
    is_url_named: bool = field(compare=False)
    """Whether a flag or a variable gave the URL."""

    def lacks_url_of(self, earlier_url: str) -> bool:
        """Return whether a variable or a flag once gave that URL, and nothing gives one now."""
        if self.is_url_named or not self.provider.url_variable:
            return False
        return not self.provider.is_default(earlier_url)

    @property
    def is_at_provider(self) -> bool:
        """Whether the server is the one at the provider's default URL."""
        return _is_at(self.url, self.provider)

    @property
    def is_openais(self) -> bool:
        """Whether the server is OpenAI's, or a proxy in front of one of its models."""
        return self.provider.name == "openai" and not self._is_anothers

    @property
    def is_unknown_deployment(self) -> bool:
        """Whether it is a deployment at Azure whose name is not that of one of OpenAI's models."""
        return self.provider.name == "azure" and not re.match(_OPENAI.own_models, self.name)

    @property
    def _is_anothers(self) -> bool:
        """Whether the provider only lends its format: neither the server nor the model is its own."""
        return not (self.is_at_provider or re.match(self.provider.own_models, self.name))

    @property
    def api_format(self) -> str:
        if self.provider.api_format:
            return self.provider.api_format
        if self.provider.name == "vertex":
            return "anthropic" if self.name.startswith("claude") else "gemini"
        # Few compatible servers speak Responses. But OpenAI's reasoning models need it, behind a proxy too:
        # Chat Completions loses their reasoning, and the newest take no tools there.
        if self.is_at_provider or _OPENAI_REASONING_MODEL.match(self.name):
            return "responses"
        return "chat"

    def key(self) -> str | None:
        """Return the key that the environment has for this server, if it has one."""
        variables = self.provider.key_variables
        if _is_at(self.url, _OPENROUTER):
            # Whatever the prefix, only a key of its own goes there. Its guides put one in others' variables.
            borrowed = [
                name
                for name in (*variables, *_OPENAI.key_variables)
                if _key_in(name).startswith(_OPENROUTER_KEY)
            ]
            variables = (*_OPENROUTER.key_variables, *borrowed)
        withheld = self.withheld_keys()
        return next((_key_in(name) for name in variables if _key_in(name) and name not in withheld), None)

    def withheld_keys(self) -> list[str]:
        """Return the variables that hold the provider's own key, if this is another's model and server."""
        provider = self.provider
        if not (provider.own_keys and self._is_anothers):
            return []
        return [name for name in provider.key_variables if re.search(provider.own_keys, _key_in(name))]


def served_model(prefix: str, name: str, base_url: str | None) -> ServedModel:
    """Return where the model of that name is served. `prefix` is one of the `PROVIDERS`."""
    provider = PROVIDERS[prefix]
    url = _url(provider, base_url)
    is_url_named = bool(base_url or provider.url_in_environment())
    if prefix in ("openai", "openai-chat") and _is_at(url, _OPENROUTER):
        provider = _OPENROUTER  # plain Chat Completions would lose its reasoning and its caching
    return ServedModel(provider=provider, name=name, url=url, is_url_named=is_url_named)


def _url(provider: Provider, base_url: str | None) -> str | None:
    """Return the URL from the flag, or else from the provider's variable, or else its default."""
    url, source = base_url, "--steelenv-base-url"
    if not url and provider.url_variable:
        url, source = provider.url_in_environment(), provider.url_variable
    if not url:
        return provider.default_url
    if not url.startswith(("http://", "https://")) or "?" in url or not _host(url):
        raise InputError(f"{source} must start with http:// or https://, name a host, and have no query")
    if not urlsplit(url).path.strip("/"):
        return url.rstrip("/") + provider.path
    return url


def _is_at(url: str | None, provider: Provider) -> bool:
    """Return whether the URL has the provider's host, or one of its regions, such as `eu.openrouter.ai`."""
    if not (url and provider.default_url):
        return False
    return f".{_host(url)}".endswith(f".{_host(provider.default_url)}")


def _host(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None


def _key_in(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):  # an HTTP library would quote it in its error
        raise InputError(f"{variable} holds a character that no API key has")
    return key
