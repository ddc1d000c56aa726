"""This model speaks Gemini's format, to its own API or to Vertex. Importing it loads Google's SDK."""

from typing import Any

from google.genai.types import HttpOptions
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import BaseGoogleProvider, GoogleProvider
from pydantic_ai.providers.google_cloud import GoogleCloudProvider

from steelenv.runner.agents.clouds import vertex_place
from steelenv.runner.agents.servers import ServedModel


def gemini_model(served: ServedModel, key: str | None, extra_body: dict[str, Any] | None) -> GoogleModel:
    """Return the model. pydantic-ai would drop `extra_body`, but the SDK can merge it into each request."""

    class WithExtraBody(BaseGoogleProvider):
        def _build_http_options(self, **arguments: Any) -> HttpOptions:
            return super()._build_http_options(**arguments).model_copy(update={"extra_body": extra_body})

    class Gemini(WithExtraBody, GoogleProvider):
        pass

    class Vertex(WithExtraBody, GoogleCloudProvider):
        pass

    if served.provider.name == "vertex":
        place = vertex_place()
        provider = Vertex(project=place.project, location=place.location, base_url=served.url)
        return GoogleModel(served.name, provider=provider)
    return GoogleModel(served.name, provider=Gemini(api_key=key, base_url=served.url))
