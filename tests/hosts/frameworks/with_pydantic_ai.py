import sys

from pydantic_ai import Agent
from shell import bash

print(Agent("openai-chat:scripted", tools=[bash]).run_sync(sys.argv[1]).output)
