// Who runs a command: the stacks that they can reach, their role, and as whom they act in the cloud.
import { type Clouds, type Credential, type Home, type Resident, SANDBOX } from '../clouds/clouds.js';
import { type Caller, Refusal } from '../engine/index.js';
import type { Fetch } from '../loader/index.js';
import type { PublishScope } from '../registry/registry.js';
import type { StackSummary, Store } from '../store/index.js';
import type { GlobalEnvironment } from './goals/global-environment.js';

export type { Caller };

/** Each role may do all that the ones before it may. */
export const ROLES = ['reader', 'member', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** As much of a stack as tells where it lives. */
export type StackRef = Pick<StackSummary, 'name' | 'rootId' | 'projectId'>;

/** What a service lays under one request, and holds it to. */
export interface ServiceRules {
  readonly globalEnvironment: GlobalEnvironment;
  /** The most stacks that a project may have. */
  readonly maxStacks: number;
  /** The most bytes that the request may bring, by its body or from elsewhere. */
  readonly maxBytes: number;
  /** Fetches only what is on the operator's allow-list. */
  readonly fetch: Fetch;
  /** Between the steps that read a large request: lets the requests that have piled up meanwhile go first. */
  giveWay(): Promise<void>;
}

export interface Access {
  /** Absent for the user of a state folder, who reaches every project in it. */
  readonly projectId: string | undefined;
  readonly role: Role;
  /** Absent where no service stands between the user and the state. */
  readonly rules?: ServiceRules;
  /** Absent for someone who may publish in every scope. */
  mayPublish?(scope: PublishScope): boolean;
  /** Who acts on this stack in the cloud; without a stack, who would create one. It may log in. */
  caller(stack?: StackRef): Promise<Caller>;
}

export const hasRole = (held: Role, needed: Role): boolean => ROLES.indexOf(held) >= ROLES.indexOf(needed);

export async function homeOf({ store }: { readonly store: Store }, stack: StackRef): Promise<Home> {
  return ((await store.tree(stack.rootId).root())?.home ?? {}) as unknown as Home;
}

export async function residentOf(
  services: { readonly store: Store },
  stack: StackRef | undefined,
): Promise<Resident | undefined> {
  return stack && { name: stack.name, home: await homeOf(services, stack) };
}

/**
 * A user at their own machine. `onSandbox` is told when the sandbox is the cloud in use. With `isTeam`, as with shared
 * state, the sandbox must be named.
 */
export function localAccess(
  services: { readonly store: Store; readonly clouds: Clouds },
  cloudName?: string,
  onSandbox?: () => void,
  isTeam = false,
): Access {
  const { clouds } = services;
  return {
    projectId: undefined,
    role: 'admin',
    async caller(stack) {
      const resident = await residentOf(services, stack);
      const home = resident?.home;
      const remembered: Credential =
        !home || home.isSandbox ? { kind: 'sandbox' } : { kind: 'named', name: home.cloud };
      const configured = clouds.configured(cloudName);
      // Otherwise a CI job that has lost its credentials would deploy to the sandbox, and succeed.
      if (!configured && remembered.kind === 'sandbox' && (isTeam || services.store.isShared)) {
        throw new Refusal(
          'wrong-cloud',
          'No cloud is configured. Give --cloud, or set OS_CLOUD or the OS_* variables. With shared state or stacks.yaml, the sandbox is used only if you name it.',
        );
      }
      const credential = configured ?? remembered;
      if (credential.kind === 'sandbox' || (credential.kind === 'named' && credential.name === SANDBOX)) onSandbox?.();
      return clouds.caller(credential, resident);
    },
  };
}
