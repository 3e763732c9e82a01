// Which stacks someone can reach, and as whom they act on them.

import { type Caller, Refusal } from '../engine/index.js';
import type { StackDirectory, StackSummary } from '../store/index.js';
import { suggest } from '../template/index.js';
import { type Credential, type Home, type Resident, SANDBOX } from './clouds.js';
import type { PublishScope } from './registry.js';
import type { Runtime } from './runtime.js';

export interface Access {
  /** Absent for every project in the state. */
  readonly projectId: string | undefined;
  readonly maxStacks?: number;
  /** Absent for someone who may publish in every scope. */
  mayPublish?(scope: PublishScope): boolean;
  /** Without a stack: the caller who would create one. */
  caller(stack?: StackSummary): Promise<Caller>;
}

export async function homeOf(runtime: Runtime, stack: StackSummary): Promise<Home> {
  return ((await runtime.store.tree(stack.rootId).root())?.home ?? {}) as unknown as Home;
}

export async function residentOf(runtime: Runtime, stack: StackSummary | undefined): Promise<Resident | undefined> {
  return stack && { name: stack.name, home: await homeOf(runtime, stack) };
}

/** A user at their own machine. `onSandbox` is told when the sandbox is the cloud in use. */
export function localAccess(runtime: Runtime, cloudName?: string, onSandbox?: () => void): Access {
  const { clouds } = runtime;
  return {
    projectId: undefined,
    async caller(stack) {
      const resident = await residentOf(runtime, stack);
      const home = resident?.home;
      const remembered: Credential =
        !home || home.isSandbox ? { kind: 'sandbox' } : { kind: 'named', name: home.cloud };
      const credential = clouds.configured(cloudName) ?? remembered;
      if (credential.kind === 'sandbox' || (credential.kind === 'named' && credential.name === SANDBOX)) onSandbox?.();
      return clouds.caller(credential, resident);
    },
  };
}

/** The stacks that someone can reach. */
export const stacksOf = ({ store }: Runtime, { projectId }: Access): StackDirectory =>
  (projectId === undefined ? store.allProjects : store.project(projectId)).stacks;

/** A live root stack by name, or any root stack by id. */
export async function findStack(runtime: Runtime, access: Access, name: string): Promise<StackSummary | undefined> {
  const stacks = stacksOf(runtime, access);
  const named = await stacks.list({ oneOf: { name: [name] } });
  if (named.length > 1) {
    const caller = await access.caller();
    return named.find((stack) => stack.projectId === caller.projectId) ?? named[0];
  }
  const stack = named[0] ?? (await stacks.get(name));
  return stack?.depth === 0 ? stack : undefined;
}

export async function requireStack(runtime: Runtime, access: Access, name: string): Promise<StackSummary> {
  const stack = await findStack(runtime, access, name);
  if (stack) return stack;
  const names = (await stacksOf(runtime, access).list()).map((each) => each.name);
  throw new Refusal('not-found', `There is no stack named "${name}". ${suggest(name, names) ?? ''}`.trim());
}
