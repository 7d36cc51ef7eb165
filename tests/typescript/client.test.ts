// The shared client, against the real daemon.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { setInterval } from "node:timers/promises";
import { Daemon, type DaemonOptions } from "../../clients/typescript/daemon.ts";
import { digestOf } from "../../clients/typescript/digest.ts";
import { linkTo } from "../../clients/typescript/pipe.ts";
import type { Event } from "../../clients/typescript/protocol.ts";
import { Session } from "../../clients/typescript/session.ts";
import { daemonCommand } from "./sandbox.ts";

const LOOP = "Perhaps the cache is stale, so I should look at it again. ".repeat(300);

function guarded(t: TestContext, options: Partial<DaemonOptions> = {}) {
  // Time stands still, so a busy machine cannot make the daemon count as slow.
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const keepAlive = globalThis.setInterval(() => {}, 1000);
  const home = mkdtempSync(join(tmpdir(), "unstuck-"));
  const command = [
    "sh",
    "-c",
    'echo $$ >> "$0/pids"; echo A banner; exec "$@"',
    home,
    ...daemonCommand(home),
  ];
  const warnings: string[] = [];
  const events: Event[] = [];
  const acted: string[] = [];
  const daemon = new Daemon({ link: linkTo(command), warn: (message) => warnings.push(message), ...options });
  const session = new Session(
    daemon,
    { host: "test", id: "one", cwd: home },
    {
      event: (event) => events.push(event),
      intervene: (verdict) => acted.push(verdict.type),
    },
  );
  t.after(() => {
    daemon.close();
    clearInterval(keepAlive);
    rmSync(home, { recursive: true });
  });
  const pids = () => readFileSync(join(home, "pids"), "utf8").trim().split("\n").map(Number);
  const signal = (name: string) => process.kill(Number(pids().at(-1)), name);
  async function crash() {
    signal("SIGKILL");
    await session.refresh();
  }
  async function loop() {
    session.beginResponse();
    session.delta("thinking", LOOP);
    await session.endResponse();
  }
  return { command, daemon, session, warnings, events, acted, pids, signal, crash, loop };
}

async function until(condition: () => boolean) {
  for await (const _ of setInterval(20)) if (condition()) return;
}

function isAlive(pid: number | undefined) {
  const { stdout } = spawnSync("cat", [`/proc/${pid}/stat`], { encoding: "utf8" });
  return /\) [^Z]/.test(stdout);
}

test("a loop is corrected, then stopped, though a delta ends inside an emoji", async (t) => {
  const { session, acted, warnings, loop } = guarded(t);
  await session.prompt({ text: "Fix the cache \ud83d" });
  await loop();
  await loop();
  assert.deepEqual([acted, warnings], [["corrected", "stopped"], []]);
});

test("a late verdict never cuts the next response", async (t) => {
  const { session, acted, events } = guarded(t);
  session.beginResponse();
  session.delta("thinking", LOOP);
  session.beginResponse();
  await session.refresh();
  assert.deepEqual([acted, events.map((event) => event.type)], [[], ["detected"]]);
});

test("a late verdict never reopens a run that has ended", async (t) => {
  const { session, acted, events } = guarded(t);
  session.delta("thinking", LOOP);
  await session.endRun({ interrupted: true });
  assert.deepEqual([acted, events.map((event) => event.type)], [[], ["detected"]]);
});

test("a prompt that only steers does not spare the response under way", async (t) => {
  const { session, acted } = guarded(t);
  session.delta("thinking", LOOP);
  await session.prompt({ text: "Mind the tests" });
  assert.deepEqual(acted, ["corrected"]);
});

test("a new daemon gets the options, the settings, the switch and the pauses again", async (t) => {
  const { session, crash, warnings } = guarded(t, { settings: { retry: false } });
  await session.command("/unstuck retry_max_failures=5");
  await session.control("pause", "neighbour");
  await session.command("/unstuck off");
  await crash();
  const { state, paused_by, settings } = (await session.call("session/status", {})).result ?? assert.fail();
  assert.deepEqual(
    [state, paused_by, settings.retry, settings.retry_max_failures],
    ["off", ["neighbour"], false, 5],
  );
  assert.equal(warnings.length, 1);
});

test("the person's off, on and allow reach a subagent that is under way", async (t) => {
  const { daemon, session } = guarded(t);
  const place = { host: "test", id: "one/helper", cwd: "." };
  const subagent = new Session(daemon, place, { event() {}, intervene() {} });
  session.adopt(subagent);
  await subagent.prompt({ text: "Look around" });
  async function stateAfter(line: string) {
    await session.command(line);
    await subagent.refresh();
    return subagent.status?.state;
  }
  assert.deepEqual([await stateAfter("/unstuck off"), await stateAfter("/unstuck on")], ["off", "watching"]);
  for (let turn = 0; turn < 8; turn++) {
    await subagent.toolResult({ name: "bash", args: { command: "ls gone" }, result: "No", error: true });
    await subagent.endTurn();
  }
  assert.equal(await stateAfter("/unstuck status"), "stopped");
  assert.equal(await stateAfter("/unstuck allow"), "watching");
});

test("the daemon is restarted three times, and then given up on", async (t) => {
  const { session, crash, warnings, pids, acted, loop } = guarded(t);
  for (let life = 0; life < 4; life++) {
    await session.refresh();
    await crash();
  }
  await loop();
  assert.deepEqual([pids().length, acted, warnings.length], [4, [], 2]);
  assert.match(String(warnings[1]), /unguarded/);
});

for (const command of [["./no-such-program"], ["false"], ["nul\0"]]) {
  test(`${JSON.stringify(command)} is reported once`, async (t) => {
    const { session, warnings, loop } = guarded(t, { link: linkTo(command) });
    await session.prompt({ text: "Fix the cache" });
    await loop();
    assert.equal(warnings.length, 1);
    assert.match(String(warnings[0]), /unguarded/);
  });
}

test("a slow daemon is waited for once, and heeded again when it has caught up", async (t) => {
  const { daemon, session, signal, warnings, acted, loop } = guarded(t);
  await session.refresh();
  signal("SIGSTOP");
  const turn = session.endTurn();
  t.mock.timers.tick(5000);
  await turn;
  await session.toolResult({ name: "bash", args: {}, result: "" });
  signal("SIGCONT");
  await new Promise((resolve) => daemon.post("sessions/list", {}, resolve));
  await loop();
  assert.deepEqual([acted, warnings.length], [["corrected"], 1]);
});

test("a daemon that stops reading is replaced before much piles up", async (t) => {
  const { session, signal, warnings, pids } = guarded(t);
  await session.refresh();
  signal("SIGSTOP");
  let megabytes = 0;
  for (; warnings.length === 0 && megabytes < 100; megabytes++) session.delta("text", "x".repeat(2 ** 20));
  assert.ok(megabytes < 40, `${megabytes} MB were buffered`);
  assert.match(String(warnings[0]), /stopped reading/);
  assert.ok((await session.call("session/status", {})).result);
  await until(() => !isAlive(pids()[0]));
});

test("a host that fails to answer or to listen leaves the default, and is not brought down", async (t) => {
  const fail = () => assert.fail("broken");
  const { daemon, acted, warnings, loop } = guarded(t, {
    capabilities: { policy_decide: true },
    answer: fail,
  });
  await loop();
  const other = new Session(daemon, { host: "test", id: "two", cwd: "." }, { event: fail, intervene: fail });
  other.delta("thinking", LOOP);
  await other.endResponse();
  assert.deepEqual([acted, warnings.length], [["corrected"], 1]);
});

test("a host that never closes the daemon still exits, and takes even a frozen one with it", async (t) => {
  const { command, pids } = guarded(t);
  const script = `
    import { readFileSync } from "node:fs";
    import { Daemon } from ${JSON.stringify(import.meta.resolve("../../clients/typescript/daemon.ts"))};
    import { linkTo } from ${JSON.stringify(import.meta.resolve("../../clients/typescript/pipe.ts"))};
    const command = ${JSON.stringify(command)};
    await new Daemon({ link: linkTo(command), warn() {} }).request("sessions/list", {});
    process.kill(Number(readFileSync(command[3] + "/pids", "utf8")), "SIGSTOP");`;
  const host = spawnSync(process.execPath, ["--input-type=module", "--eval", script], { timeout: 60_000 });
  assert.equal(host.status, 0, String(host.stderr));
  await until(() => !isAlive(pids()[0]));
});

for (const pictures of [1, 6]) {
  test(`six screenshots of ${pictures} different pictures`, async (t) => {
    const { session, acted } = guarded(t);
    for (let shot = 0; shot < 6; shot++) {
      const digest = digestOf([`picture ${shot % pictures}`]);
      await session.toolResult({ name: "screenshot", args: {}, result: "The page as it is now", digest });
      await session.endTurn();
    }
    assert.deepEqual(acted.slice(0, 1), pictures === 1 ? ["corrected"] : []);
  });
}
