"""What holds alike for the Pi and opencode adapters."""

import json
import shutil

import pytest

from tests.hosts.adapters import (
    CLIENTS,
    HEALTHY_CALLS,
    LOOPED,
    SAME_CALL,
    THINKING_LOOP,
    corrections,
    install,
    journal,
    loop_found_at_the_end,
    lose_unstuck,
)
from tests.hosts.rig import Call, Reply, Shell

LOADERS = {"pi": ".pi/agent/extensions/unstuck.ts", "opencode": ".config/opencode/plugins/unstuck.ts"}
both = pytest.mark.parametrize("host", LOADERS, indirect=True)


@pytest.mark.parametrize(
    ("host", "api"),
    [
        ("pi", "openai-completions"),
        ("pi", "anthropic-messages"),
        ("pi", "openai-responses"),
        ("opencode", "@ai-sdk/openai-compatible"),
        ("opencode", "@ai-sdk/anthropic"),
    ],
    indirect=["host"],
)
def test_a_loop_found_at_the_end_leaves_a_history_that_providers_accept(host, model, api):
    host.configure(api)
    model.script = [loop_found_at_the_end(), HEALTHY_CALLS[0], Reply("Fixed.")]
    run = install(host).run("Fix the cache")
    assert (run.returncode, run.stdout) == (0, "Fixed.\n"), run.stderr
    assert corrections(model) == [0, 1, 1]
    assert "sum-42" in model.requests[-1].text


@pytest.mark.parametrize("api", ["anthropic-messages", "openai-responses"])
def test_so_does_a_loop_that_is_cut(pi, model, api):
    pi.configure(api)
    model.script = [HEALTHY_CALLS[0], THINKING_LOOP, Reply("Fixed.")]
    assert install(pi).run("Fix the cache").stdout == "Fixed.\n"
    assert LOOPED not in model.requests[-1].text


@both
def test_the_agent_may_answer_that_it_is_deliberate(host, model):
    answer = Reply("unstuck: deliberate, the output changes when the mount is up.", calls=SAME_CALL.calls)
    model.script = [*[SAME_CALL] * 4, answer, *[SAME_CALL] * 6, Reply("Done.")]
    run = install(host).run("Look around")
    assert (run.returncode, run.stdout.splitlines()[-1], corrections(model)[-1]) == (0, "Done.", 1), (
        run.stderr
    )
    assert "Repeated: `echo nothing" in run.stderr and "deliberate" in run.stderr
    assert journal(host)[-1]["outcome"] == "deliberate"


@both
def test_a_missing_unstuck_costs_one_notice(host, model):
    if host.name == "opencode":
        host.skip_plugin_download(host.cwd / ".opencode")
    install(install(host), "--project")
    lose_unstuck(host, host.home / LOADERS[host.name])
    model.script = [HEALTHY_CALLS[0], Reply("Done.")]
    run = host.run("Check each part", *["--approve"] * (host.name == "pi"))
    assert (run.returncode, run.stdout) == (0, "Done.\n"), run.stderr
    assert run.stderr.count("unstuck cannot be loaded (it was moved or removed)") == 1


def test_a_moved_unstuck_is_found_on_the_path(pi, model):
    loader, path = install(pi).home / LOADERS["pi"], pi.env["PATH"]
    lose_unstuck(pi, loader)
    pi.env["PATH"] = path
    model.script = [THINKING_LOOP, Reply("Fixed.")]
    assert pi.run("Fix the cache").stdout == "Fixed.\n"
    assert corrections(model) == [0, 1]


@pytest.mark.parametrize("how", ["install", "-e"])
def test_the_folder_is_a_pi_package(pi, model, how):
    # A copy, so that nothing is found through the checkout.
    for folder in ("pi", "typescript"):
        shutil.copytree(CLIENTS / folder, pi.root / "clients" / folder)
    package = str(pi.root / "clients/pi")
    if how == "install":
        assert pi.execute([pi.program, "install", package]).returncode == 0
    model.script = [THINKING_LOOP, Reply("Fixed.")]
    run = pi.run("Fix the cache", *["-e", package] * (how == "-e"))
    assert (run.returncode, run.stdout, corrections(model)) == (0, "Fixed.\n", [0, 1]), run.stderr


@both
def test_results_carry_their_duration_and_the_hosts_own_word_on_failure(host, model):
    log = host.root / "reports"
    daemon = ["sh", "-c", 'tee "$0" | unstuck serve', str(log)]
    export = "export default" if host.name == "pi" else "export const unstuck ="
    # The form that the first release installed.
    host.write(
        LOADERS[host.name],
        f"import {{ createUnstuck }} from {json.dumps(str(CLIENTS / host.name / 'index.ts'))};\n"
        f"{export} createUnstuck({{ daemon: {json.dumps(daemon)} }});\n",
    )
    calls = [Shell("sleep 1; echo error: none"), Shell("echo fine; exit 3"), Call("no_such_tool", {})]
    model.script = [*(Reply(calls=[call]) for call in calls), Reply("Done.")]
    assert host.run("Check each part").stdout == "Done.\n"
    reports = [json.loads(line) for line in log.read_text().splitlines()]
    results = [it["params"] for it in reports if it.get("method") == "tool/result"]
    assert [result["error"] for result in results] == [False, True, True]
    assert results[0]["duration_s"] >= 1
