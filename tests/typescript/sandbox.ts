import { join } from "node:path";

/** The real daemon, with none of this machine's settings. */
export function daemonCommand(home: string): string[] {
  const python = join(import.meta.dirname, "../../.venv/bin/python");
  return ["env", "-i", `HOME=${home}`, python, "-P", "-m", "unstuck_clients", "serve"];
}
