"""One scripted run gets the same verdict through a host's hooks, its stream and its saved session."""

import json

import pytest

from tests.clients.hooks.machine import HOOK_HOSTS
from tests.clients.streams import records
from tests.clients.transcripts import samples
from tests.clients.transcripts.reading import actions, one_run

NEWS = "<task-notification>Job {} has ended</task-notification>"
NOTED = "That job has ended too, and there is nothing left for me to do about it."


def verdicts(answers):
    said = ["stop" if "unstuck stopped" in json.dumps(it) else it.context and "correct" for it in answers]
    return list(dict.fromkeys(filter(None, said)))


def scanned(text):
    return ["stop" if action == "stop" else "correct" for action in actions(one_run(text))]


@pytest.mark.parametrize(("tries", "expected"), [(2, []), (5, ["correct"]), (9, ["correct", "stop"])])
@pytest.mark.parametrize("host", [*HOOK_HOSTS, "pi", "opencode"])
def test_a_failing_command(warm, host, tries, expected):
    saved = {"gemini": "gemini-log", "opencode": "opencode-export"}.get(host, host)
    found = {route: scanned(samples.FORMATS[route](tries)) for route in (saved, f"{host}-stream")}
    if host in HOOK_HOSTS:
        agent = warm.agent(host)
        agent.prompt(samples.TASK)
        found["hooks"] = verdicts([agent.call(samples.COMMAND, samples.FAILURE) for _ in range(tries)])
    assert found == dict.fromkeys(found, expected)


def test_claude_codes_task_notifications_may_all_get_one_answer(warm):
    agent, saved, writer = warm.agent("claude-code"), samples.ClaudeCode(), records.Claude()
    answers, stream = [], []
    for text in [samples.TASK, *map(NEWS.format, range(6))]:
        answers += [agent.prompt(text), agent.finish(NOTED)]
        saved.user(text)
        saved.say(NOTED)
        stream += [
            *writer.start(),
            *writer.answer(NOTED),
            writer.record("system", subtype="task_notification"),
        ]
    assert (any(answers), scanned(saved), scanned(records.lines(stream))) == (False, [], [])
