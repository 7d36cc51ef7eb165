/** Pi loads an extension's modules afresh for each reload and subagent, so such state lives outside them. */
export function sharedByCopies<Value>(name: string, create: () => Value): Value {
  const holder = globalThis as Record<symbol, Value | undefined>;
  const key = Symbol.for(`unstuck.pi.${name}`);
  holder[key] ??= create();
  return holder[key];
}
