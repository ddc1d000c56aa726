"""These helpers point a provider's model at the stand-in, with credentials that are made up."""

from contextlib import closing
from pathlib import Path

from steelenv.runner.agents.choice import choose_agent
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.agents.request_options import parse_headers, parse_settings
from test_runner.stand_in import OPENROUTER_PATH

TOOLS = [{"name": "look", "description": "Look.", "parameters": {"type": "object", "properties": {}}}]
BEDROCK_CLAUDE = "bedrock:global.anthropic.claude-haiku-4-5-20251001-v1:0"
VERTEX_TOKEN = "a-token-of-a-test"


def url_for(name, server):
    """Return the URL at which the stand-in plays the provider of that model."""
    prefix = name.partition(":")[0]
    if prefix == "openrouter":
        return server.url("anthropic") + OPENROUTER_PATH
    if name.startswith("vertex:claude"):
        return server.url("chat")
    has_no_path = prefix in (
        "anthropic",
        "azure",
        "azure-chat",
        "bedrock",
        "gemini",
        "ollama",
        "vertex",
        "vllm",
    )
    return server.url("anthropic" if has_no_path else "chat")


def sign_in_to_clouds(monkeypatch):
    """Give each cloud credentials, so that no SDK looks for any."""
    from google.auth.credentials import Credentials

    class MadeUp(Credentials):
        def refresh(self, request):
            self.token = VERTEX_TOKEN

    variables = {
        "AWS_REGION": "us-west-2",
        "AWS_ACCESS_KEY_ID": "AKIAOFATEST",
        "AWS_SECRET_ACCESS_KEY": "aws-secret-of-a-test",
        "AZURE_OPENAI_API_KEY": "azure-key-of-a-test",
        "GOOGLE_CLOUD_PROJECT": "a-project",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("google.auth.default", lambda **_: (MadeUp(), "a-project"))


def make_agent(name, url, settings=(), headers=(), **options):
    """Return the agent. The settings and headers are texts, as a user types them."""
    options = AgentOptions(
        base_url=url, model_settings=parse_settings(settings), headers=parse_headers(headers), **options
    )
    return choose_agent(name, options, Path(__file__).parent)


def check(name, server, tools=TOOLS, needs_pictures=True, **options):
    """Run the first check of that model against the stand-in, and return its first request."""
    server.greetings.clear()
    with closing(make_agent(name, url_for(name, server), **options)) as agent:
        agent.check(tools, needs_price=False, needs_pictures=needs_pictures)
    return server.greetings[0]
