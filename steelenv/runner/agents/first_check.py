"""Before a run, one request finds out whether the server can play an episode."""

import asyncio
import time

from steelenv.errors import HarnessError, printable
from steelenv.runner.agents import provider_errors
from steelenv.runner.agents.background import BackgroundLoop
from steelenv.runner.agents.model_client import ModelClient, Tools

_PING_TIMEOUT = 120
"""A server has this many seconds to answer the first request, for which it may have to load its model."""
_PING_TRIES = 3
"""A gateway's error may be a hiccup, but a server that is down should be reported within seconds."""


def check_server(client: ModelClient, background: BackgroundLoop, tools: Tools, with_picture: bool) -> None:
    """Begin one tiny request. A busy server is alive, and is left to the episodes' own retries."""
    server = printable(f"{client.endpoint.model.model_name} at {client.endpoint.url}")
    for attempt in range(1, _PING_TRIES + 1):
        try:
            background.wait_for(asyncio.wait_for(client.ping(tools), _PING_TIMEOUT))
            return
        except TimeoutError:
            raise HarnessError(f"{server}: no answer in {_PING_TIMEOUT} seconds") from None
        except Exception as error:
            if provider_errors.shows_server_is_alive(error):
                return
            if attempt == _PING_TRIES or not provider_errors.is_gateway_error(error):
                raise HarnessError(f"{server}: {provider_errors.describe(error)}") from None
            time.sleep(provider_errors.wait_after(error, attempt))
