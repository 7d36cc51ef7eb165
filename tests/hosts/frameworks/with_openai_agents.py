import asyncio
import sys

from agents import Agent, Runner, function_tool
from shell import bash


async def main():
    agent = Agent("coder", model="scripted", tools=[function_tool(bash)])
    run = Runner.run_streamed(agent, sys.argv[1], max_turns=50)
    async for _ in run.stream_events():
        pass
    print(run.final_output)


asyncio.run(main())
