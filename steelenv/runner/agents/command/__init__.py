"""Any command can be the agent, as `cmd:COMMAND`. Start at `agent.py`.

The supervisor's process imports this package, so it imports nothing itself.
"""

PREFIX = "cmd:"
