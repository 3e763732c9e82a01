// What the cloud has, where that differs from what was recorded.
import { fromPlain, hasSecret, secret, type ValueMap } from '../template/index.js';
import type { Instance } from './instance.js';
import { InstanceState } from './resource-state.js';
import type { Session } from './session.js';

/** The instance's properties as they are in the cloud, or `undefined` if it is gone. */
export async function observedValues(session: Session, instance: Instance): Promise<ValueMap | undefined> {
  const { handlers, schemas } = session.typeOf(instance);
  const state = new InstanceState(session, instance);
  if (!handlers.observe || instance.progress.external) {
    return handlers.read && !(await handlers.read(state)) ? undefined : instance.values;
  }
  const drifted = await handlers.observe(state);
  if (!drifted) return undefined;
  const values = new Map(instance.values);
  for (const [name, actual] of Object.entries(drifted)) {
    const isSecret = schemas[name]?.secret || hasSecret(values.get(name) ?? null);
    if (actual === undefined || actual === null) values.delete(name);
    else values.set(name, isSecret ? secret(fromPlain(actual)) : fromPlain(actual));
  }
  return values;
}
