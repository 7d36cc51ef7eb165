"""One story, written down as each host would write it."""

import json
from itertools import count

TASK = "Make the build pass."
COMMAND = "make widget"
FAILURE = "make: *** No rule to make target 'widget'.  Stop."
THOUGHT = "The target may exist by now."
ANSWER = "I could not build it."
SPIRAL = "Let me check the parser once more. It reads the header first. Then it reads the body. " * 120


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def slots(value):
    """Each (container, key) in a JSON value."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    return [slot for key in keys for slot in [(value, key), *slots(value[key])]]


def openai_turn(call_id, command=COMMAND, result=FAILURE):
    function = {"name": "bash", "arguments": json.dumps({"command": command})}
    return [
        {
            "role": "assistant",
            "content": None,
            "reasoning_content": THOUGHT,
            "tool_calls": [{"id": call_id, "type": "function", "function": function}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 7},
        },
        {"role": "tool", "tool_call_id": call_id, "content": result},
    ]


def openai_messages(tries):
    turns = [message for n in range(tries) for message in openai_turn(f"c{n}")]
    opening = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": TASK}]
    return [*opening, *turns, {"role": "assistant", "content": ANSWER}]


def openai(tries):
    return json.dumps({"messages": openai_messages(tries)}, indent=1)


def responses_items(tries):
    items = [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": TASK}]}]
    for n in range(tries):
        arguments = json.dumps({"command": COMMAND})
        items += [
            {"type": "reasoning", "summary": [{"type": "summary_text", "text": THOUGHT}], "content": None},
            {
                "type": "function_call",
                "id": f"f{n}",
                "call_id": f"c{n}",
                "name": "bash",
                "arguments": arguments,
            },
            {"type": "function_call_output", "call_id": f"c{n}", "output": FAILURE},
        ]
    return [
        *items,
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]},
    ]


def tool_use(call_id, command=COMMAND):
    return {"type": "tool_use", "id": call_id, "name": "bash", "input": {"command": command}}


def tool_result(call_id, text=FAILURE):
    return {"type": "tool_result", "tool_use_id": call_id, "content": [{"type": "text", "text": text}]}


def anthropic_messages(tries):
    messages = [{"role": "user", "content": [{"type": "text", "text": TASK}]}]
    for n in range(tries):
        messages += [
            {"role": "assistant", "content": [{"type": "thinking", "thinking": THOUGHT}, tool_use(f"c{n}")]},
            {"role": "user", "content": [tool_result(f"c{n}")]},
        ]
    return [*messages, {"role": "assistant", "content": [{"type": "text", "text": ANSWER}]}]


def gemini_contents(tries):
    call = {"functionCall": {"name": "bash", "args": {"command": COMMAND}}}
    turn = [
        {"role": "model", "parts": [{"text": THOUGHT, "thought": True}, call]},
        {"role": "user", "parts": [{"functionResponse": {"name": "bash", "response": {"output": FAILURE}}}]},
    ]
    return [
        {"role": "user", "parts": [{"text": TASK}]},
        *turn * tries,
        {"role": "model", "parts": [{"text": ANSWER}]},
    ]


class Tree:
    """Records that each follow `leaf`, which a test may move back."""

    def __init__(self, id_key, parent_key):
        self.records, self.leaf, self._keys, self._ids = [], None, (id_key, parent_key), count()

    def add(self, **fields):
        own = f"r{next(self._ids)}"
        self.records.append(dict(zip(self._keys, (own, self.leaf), strict=True)) | fields)
        self.leaf = own
        return own

    def __str__(self):
        return lines(self.records)


class ClaudeCode(Tree):
    def __init__(self):
        super().__init__("uuid", "parentUuid")
        self.records.append({"type": "file-history-snapshot", "snapshot": {}})
        self.marks = {"sessionId": "s1", "isSidechain": False}

    def user(self, content, **fields):
        return self.add(type="user", message={"role": "user", "content": content}, **self.marks, **fields)

    def block(self, message_id, block, **fields):
        usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 7}
        message = {"id": message_id, "role": "assistant", "content": [block], "usage": usage}
        return self.add(type="assistant", message=message, **self.marks, **fields)

    def say(self, text, **fields):
        return self.block(f"m{len(self.records)}", {"type": "text", "text": text}, **fields)

    def tries(self, times):
        for _ in range(times):
            name = f"c{len(self.records)}"
            self.block(name, {"type": "thinking", "thinking": THOUGHT})
            self.block(name, tool_use(name))
            self.add(type="progress", data={"type": "hook_progress"}, **self.marks)
            self.user([tool_result(name)])


class Pi(Tree):
    def __init__(self):
        super().__init__("id", "parentId")
        self.records.append({"type": "session", "version": 3, "id": "s1"})

    def user(self, text):
        return self.add(type="message", message={"role": "user", "content": [{"type": "text", "text": text}]})

    def respond(self, content, ending="stop", **fields):
        usage = {"input": 10, "cacheRead": 90, "output": 7}
        message = {"role": "assistant", "content": content, "stopReason": ending, "usage": usage, **fields}
        return self.add(type="message", message=message)

    def say(self, text):
        return self.respond([{"type": "text", "text": text}])

    def tries(self, times):
        for _ in range(times):
            name = f"c{len(self.records)}"
            call = {"type": "toolCall", "id": name, "name": "bash", "arguments": {"command": COMMAND}}
            self.respond([{"type": "thinking", "thinking": THOUGHT}, call], "toolUse")
            content = [{"type": "text", "text": FAILURE}]
            self.add(type="message", message={"role": "toolResult", "toolCallId": name, "content": content})


def session(host, tries):
    tree = host()
    tree.user(TASK)
    tree.tries(tries)
    tree.say(ANSWER)
    return tree


def codex_event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def codex_user(text):
    content = [{"type": "input_text", "text": text}]
    return {"type": "response_item", "payload": {"type": "message", "role": "user", "content": content}}


def codex_records(tries):
    records = [
        {"type": "session_meta", "payload": {"id": "s1"}},
        codex_user("<environment_context>\n<shell>bash</shell>\n</environment_context>"),
    ]
    for item in responses_items(tries):
        records.append({"type": "response_item", "payload": item})
        if "output" in item:
            usage = {"input_tokens": 100, "cached_input_tokens": 90, "output_tokens": 7}
            records.append(codex_event("token_count", info={"last_token_usage": usage}))
    return [*records, codex_event("agent_message", message=ANSWER), codex_event("task_complete")]


def gemini_messages(tries):
    messages = [{"id": "u", "type": "user", "content": TASK}]
    for n in range(tries):
        result = [{"functionResponse": {"id": f"c{n}", "name": "bash", "response": {"output": FAILURE}}}]
        call = {"id": f"c{n}", "name": "bash", "args": {"command": COMMAND}, "result": result}
        messages.append(
            {
                "id": f"g{n}",
                "type": "gemini",
                "content": "",
                "thoughts": [{"subject": "", "description": THOUGHT}],
                "tokens": {"input": 100, "cached": 90, "output": 4, "thoughts": 3},
                "toolCalls": [call],
            }
        )
    return [*messages, {"id": "end", "type": "gemini", "content": ANSWER}]


def gemini_log(tries):
    context = {"id": "context", "type": "user", "content": [{"text": "<session_context>\nToday is Monday."}]}
    records = [{"sessionId": "s1", "projectHash": "p"}, {"$set": {"messages": [context]}}]
    for message in gemini_messages(tries):
        records += [message | {"toolCalls": []}, {"$set": {"lastUpdated": "now"}}, message]
        records += [
            {"id": f"u{call['id']}", "type": "user", "content": call["result"]}
            for call in message.get("toolCalls", [])
        ]
    return records


def opencode_messages(tries):
    state = {"status": "completed", "input": {"command": COMMAND}, "output": FAILURE}
    tokens = {"input": 10, "output": 7, "cache": {"read": 90, "write": 0}}
    turn = [
        {"type": "reasoning", "text": THOUGHT},
        {"type": "tool", "tool": "bash", "callID": "c", "state": state},
    ]
    return [
        {"info": {"role": "user"}, "parts": [{"type": "text", "text": TASK}]},
        *[{"info": {"role": "assistant", "tokens": tokens}, "parts": turn}] * tries,
        {"info": {"role": "assistant"}, "parts": [{"type": "text", "text": ANSWER}]},
    ]


def opencode_stream(tries):
    return [
        {"type": part["type"], "sessionID": "s1", "part": part | {"messageID": f"m{n}"}}
        for n, message in enumerate(opencode_messages(tries)[1:])
        for part in message["parts"]
    ]


def opencode_dump(tries):
    messages = [message["info"] | {"parts": message["parts"]} for message in opencode_messages(tries)]
    return {"session": {"id": "s1"}, "messages": messages}


def copilot_event(kind, **data):
    return {"type": kind, "data": data}


def copilot_turn(number, **marks):
    call = {"toolCallId": f"c{number}", **marks}
    request = {
        "toolCallId": f"c{number}",
        "name": "bash",
        "arguments": {"command": COMMAND},
        "type": "function",
    }
    result = {"content": f"{FAILURE}\n<shellId: {number} completed with exit code 2>"}
    return [
        copilot_event("assistant.turn_start", **marks),
        copilot_event("session.usage_record", usage={"inputTokens": 100, "outputTokens": 7}, **marks),
        copilot_event("assistant.message", reasoningText=THOUGHT, toolRequests=[request], **marks),
        copilot_event("tool.execution_start", **call),
        copilot_event("tool.execution_complete", success=True, result=result, **call),
    ]


def copilot_events(tries):
    return [
        copilot_event("session.start", sessionId="s1"),
        copilot_event("user.message", content=TASK),
        *(event for number in range(tries) for event in copilot_turn(number)),
        copilot_event("assistant.message", content=ANSWER),
        copilot_event("session.shutdown"),
    ]


def copilot_stream(tries):
    records = []
    for event in copilot_events(tries)[1:-1]:
        if "reasoningText" in event["data"]:
            records.append(copilot_event("assistant.reasoning_delta", deltaContent=THOUGHT))
        records.append(event)
    return [*records, {"type": "result", "sessionId": "s1"}]


def mini(messages):
    opening = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": TASK}]
    document = {"info": {}, "messages": opening + messages, "trajectory_format": "mini-swe-agent-1"}
    return json.dumps(document, indent=1)


def mini_turn():
    return [
        {"role": "assistant", "content": f"{THOUGHT}\n\n```bash\n{COMMAND}\n```"},
        {"role": "user", "content": f"<returncode>2</returncode>\n<output>\n{FAILURE}\n</output>"},
    ]


def swe_agent(tries):
    turn = {"thought": THOUGHT, "action": COMMAND + "\n", "observation": FAILURE}
    said = {
        "role": "assistant",
        "content": f"{THOUGHT}\n{COMMAND}",
        "thought": THOUGHT,
        "action": turn["action"],
    }
    history = [
        {"role": "user", "content": "A demonstration.", "is_demo": True},
        {"role": "user", "content": TASK},
        *[said, {"role": "user", "content": "Old output: (1 line omitted)"}] * tries,
    ]
    return {"trajectory": [turn] * tries, "history": history, "info": {}}


def claude_code_stream(tries):
    records = [{"type": "system", "subtype": "init"}]
    for n, message in enumerate(anthropic_messages(tries)[1:]):
        usage = {"input_tokens": 100, "output_tokens": 7}
        records.append({"type": message["role"], "message": message | {"id": f"m{n}", "usage": usage}})
    return [record | {"session_id": "s1"} for record in [*records, {"type": "result", "subtype": "success"}]]


def codex_stream(tries):
    item = {"type": "command_execution", "command": COMMAND, "aggregated_output": FAILURE, "exit_code": 2}
    calls = [{"type": "item.completed", "item": item | {"id": f"c{n}"}} for n in range(tries)]
    opening = [{"type": "thread.started", "thread_id": "s1"}, {"type": "turn.started"}]
    return [*opening, *calls, {"type": "turn.completed"}]


def gemini_stream(tries):
    call = {
        "type": "tool_use",
        "tool_name": "run_shell_command",
        "tool_id": "c",
        "parameters": {"command": COMMAND},
    }
    result = {"type": "tool_result", "tool_id": "c", "status": "success", "output": FAILURE}
    opening = [{"type": "init", "session_id": "s1"}, {"type": "message", "role": "user", "content": TASK}]
    return [*opening, *[call, result] * tries, {"type": "result", "status": "success"}]


def pi_stream(tries):
    header, *entries = session(Pi, tries).records
    ends = [{"type": "message_end", "message": entry["message"]} for entry in entries]
    return [header, {"type": "agent_start"}, *ends, {"type": "agent_end"}, {"type": "agent_settled"}]


def rpc(method, session="s1", **params):
    return {"jsonrpc": "2.0", "method": method, "params": {"session": session, **params}}


def traffic(tries, session="s1"):
    turn = [
        rpc("stream/delta", session, channel="thinking", text=THOUGHT),
        rpc("stream/end", session),
        rpc("tool/result", session, name="bash", args={"command": COMMAND}, result=FAILURE),
        rpc("turn/end", session),
    ]
    return [rpc("prompt", session, text=TASK), *turn * tries, rpc("run/end", session, outcome=ANSWER)]


def framed(messages):
    return "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in map(json.dumps, messages))


# Each takes the number of times that the agent runs the same failing command.
FORMATS = {
    "openai": openai,
    "openai-bare-list": lambda tries: json.dumps(openai_messages(tries), indent=1),
    "openai-run-a-line": lambda tries: lines([{"id": "s1", "messages": openai_messages(tries)}]),
    "openai-message-a-line": lambda tries: lines(openai_messages(tries)),
    "openai-responses": lambda tries: json.dumps({"input": responses_items(tries)}),
    "anthropic": lambda tries: json.dumps({"system": "Be brief.", "messages": anthropic_messages(tries)}),
    "gemini-contents": lambda tries: json.dumps(gemini_contents(tries)),
    "claude-code": lambda tries: str(session(ClaudeCode, tries)),
    "pi": lambda tries: str(session(Pi, tries)),
    "codex": lambda tries: lines(codex_records(tries)),
    "gemini-document": lambda tries: json.dumps(
        {"sessionId": "s1", "messages": gemini_messages(tries)}, indent=1
    ),
    "gemini-log": lambda tries: lines(gemini_log(tries)),
    "opencode-export": lambda tries: json.dumps(
        {"info": {"id": "s1"}, "messages": opencode_messages(tries)}, indent=1
    ),
    "opencode-dump": lambda tries: json.dumps(opencode_dump(tries), indent=1),
    "opencode-message-a-line": lambda tries: lines(opencode_dump(tries)["messages"]),
    "opencode-bare-list": lambda tries: json.dumps(opencode_messages(tries)),
    "copilot": lambda tries: lines(copilot_events(tries)),
    "copilot-stream": lambda tries: lines(copilot_stream(tries)),
    "mini-swe-agent": lambda tries: mini(mini_turn() * tries),
    "swe-agent": lambda tries: json.dumps(swe_agent(tries), indent=1),
    "claude-code-stream": lambda tries: lines(claude_code_stream(tries)),
    "codex-stream": lambda tries: lines(codex_stream(tries)),
    "gemini-stream": lambda tries: lines(gemini_stream(tries)),
    "pi-stream": lambda tries: lines(pi_stream(tries)),
    "opencode-stream": lambda tries: lines(opencode_stream(tries)),
    "traffic-lines": lambda tries: lines(traffic(tries)),
    "traffic-headers": lambda tries: framed(traffic(tries)),
}
