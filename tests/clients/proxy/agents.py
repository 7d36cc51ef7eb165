"""A small agent on each of the providers' own packages, whose helpers refuse a stream that is not valid."""

import uuid

import anthropic
import openai

KEY = "sk-test-never-to-be-stored"
FAILURE = "ls: cannot access 'missing': No such file or directory"
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
ApiError = (openai.APIError, anthropic.APIError)


class Agent:
    """`tool` gives a command's result. `replies` holds the text of each response, as the agent got it."""

    def __init__(self, url, *, stream=True, tool=lambda command: FAILURE, retries=0, headers=None, **fields):
        self.client = self.connect(url, api_key=KEY, max_retries=retries, default_headers=headers)
        self.stream, self.tool = stream, tool
        self.messages, self.replies = [], []
        self.fields = {"model": "scripted"} | fields

    @staticmethod
    def connect(url, **options):
        return openai.OpenAI(base_url=f"{url}/v1", **options)

    def say(self, text):
        self.messages.append({"role": "user", "content": text})
        return self

    def begin(self):
        """Each task is new, since the tests share one proxy."""
        return self.say(f"Find the folder for ticket {uuid.uuid4().hex}")

    def run(self, prompt=None):
        self.say(prompt) if prompt else self.begin()
        while self.step():
            pass
        return self.replies[-1]

    def step(self):
        """One request, and the calls that it brings. Were there any?"""
        text, calls = self.ask()
        self.replies.append(text)
        if calls:
            self.messages += self.results([(call_id, self.tool(command)) for call_id, command in calls])
        return bool(calls)


class Chat(Agent):
    def ask(self):
        tools = [{"type": "function", "function": {"name": "bash", "parameters": SCHEMA}}]
        request = {"messages": self.messages, "tools": tools} | self.fields
        if self.stream:
            with self.client.chat.completions.stream(**request) as stream:
                message = stream.get_final_completion().choices[0].message
        else:
            message = self.client.chat.completions.create(**request).choices[0].message
        assert message.role == "assistant"
        self.messages.append(message.model_dump(exclude_none=True))
        return message.content or "", [
            (call.id, call.function.arguments) for call in message.tool_calls or []
        ]

    def results(self, results):
        return [{"role": "tool", "tool_call_id": call_id, "content": text} for call_id, text in results]


class Messages(Agent):
    is_error = None

    @staticmethod
    def connect(url, **options):
        return anthropic.Anthropic(base_url=url, **options)

    def ask(self):
        tools = [{"name": "bash", "input_schema": SCHEMA}]
        request = {"messages": self.messages, "tools": tools, "max_tokens": 1000} | self.fields
        if self.stream:
            with self.client.messages.stream(**request) as stream:
                blocks = stream.get_final_message().content
        else:
            blocks = self.client.messages.create(**request).content
        self.messages.append(
            {"role": "assistant", "content": [it.model_dump(exclude_none=True) for it in blocks]}
        )
        text = "".join(block.text for block in blocks if block.type == "text")
        return text, [(block.id, str(block.input)) for block in blocks if block.type == "tool_use"]

    def results(self, results):
        flag = {} if self.is_error is None else {"is_error": self.is_error}
        blocks = [
            {"type": "tool_result", "tool_use_id": key, "content": text} | flag for key, text in results
        ]
        return [{"role": "user", "content": blocks}]


class Responses(Agent):
    def respond(self):
        tools = [{"type": "function", "name": "bash", "parameters": SCHEMA}]
        request = {"input": self.messages, "tools": tools} | self.fields
        if not self.stream:
            return self.client.responses.create(**request)
        with self.client.responses.stream(**request) as stream:
            return stream.get_final_response()

    def keep(self, response):
        self.messages += [item.model_dump(exclude_none=True, warnings=False) for item in response.output]

    def ask(self):
        response = self.respond()
        self.keep(response)
        calls = [(item.call_id, item.arguments) for item in response.output if item.type == "function_call"]
        return response.output_text, calls

    def results(self, results):
        return [{"type": "function_call_output", "call_id": key, "output": text} for key, text in results]


class StoredResponses(Responses):
    """The provider keeps the conversation, and each request holds only what is new."""

    def keep(self, response):
        self.messages, self.fields["previous_response_id"] = [], response.id


AGENTS = [Chat, Messages, Responses]
