import sys

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from shell import bash

agent = create_agent(ChatOpenAI(model="scripted", streaming=True), [bash])
print(agent.invoke({"messages": [("user", sys.argv[1])]})["messages"][-1].content)
