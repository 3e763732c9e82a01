// One server in Nova, and the changes that take several steps. Each works from the state that the server is in.
import { type Context, type Document, hasStatus, unlessGone } from '../../../plugin/index.js';
import { idOf } from '../../shared/identity.js';
import { whenAllowed } from '../../shared/patience.js';
import { RestItem } from '../../shared/rest-item.js';
import { novaOutlook, servers } from '../api.js';

/** Nova answers a call to boot or to delete at once, and then takes longer than that call did. */
const SLOW_CALL_MS = 80;

/** The pace's `startMs` for a call that began then. A cloud that answers very fast may have finished the work already. */
export function startMsSince(began: number): number | undefined {
  const milliseconds = performance.now() - began;
  return milliseconds > SLOW_CALL_MS ? milliseconds : undefined;
}

/** Later microversions describe a server's flavor without its id. */
export const SHOWS_FLAVOR_ID = '2.46';

export interface Address {
  readonly addr: string;
  readonly 'OS-EXT-IPS-MAC:mac_addr'?: string;
}

export interface Server extends Document {
  readonly status: string;
  readonly addresses: Readonly<Record<string, readonly Address[]>>;
  readonly 'OS-EXT-STS:task_state'?: string | null;
}

export class Machine extends RestItem {
  constructor(private readonly context: Context<unknown>) {
    super(servers, context.cloud, idOf(context));
  }

  /** Makes a call as soon as the server's locks and tasks allow. */
  whenFree<T>(call: () => Promise<T>): Promise<T> {
    return whenAllowed(this.context, novaOutlook, call);
  }

  act<T>(action: string, details: Document | null = null, microversion?: string): Promise<T> {
    return this.whenFree(() => this.service.post<T>(`${this.path}/action`, { [action]: details }, { microversion }));
  }

  /** Waits until no task runs, which the status alone does not show, and `isDone` agrees. Throws if it has failed. */
  settled(what = 'be ready', isDone = (_server: Server): boolean => true, startMs?: number): Promise<Server> {
    return this.waitFor(
      this.context,
      `to ${what}`,
      async () => {
        const server = await this.get<Server>();
        if (server['OS-EXT-STS:task_state'] && server.status !== 'SOFT_DELETED') return false;
        if (this.is('failed', server)) throw await this.failure(server);
        return !this.is('busy', server) && isDone(server) && server;
      },
      startMs,
    );
  }

  async resize(flavor: string): Promise<void> {
    await this.confirmResize();
    if ((await this.flavor()) === flavor) return;
    await this.act('resize', { flavorRef: flavor });
    await this.confirmResize();
    if ((await this.flavor()) === flavor) return;
    throw new Error(`Nova gave up resizing the server ${this.id}${await this.lastActionReason()}`);
  }

  /** Suspends or resumes. */
  async reach(status: string, action: string): Promise<void> {
    if ((await this.settled()).status === status) return;
    await this.act(action);
    const server = await this.settled(action);
    if (server.status !== status) throw await this.failure(server);
  }

  async destroy(): Promise<void> {
    const began = performance.now();
    await this.whenFree(() => this.discard());
    await this.waitFor(
      this.context,
      'to be deleted',
      async () => {
        const server = await this.read<Server>();
        // One that shows as DELETED still counts towards the quota.
        if (!server) return true;
        if (server['OS-EXT-STS:task_state']) return false;
        // Until it is really deleted, it holds its ports and volumes.
        if (server.status === 'SOFT_DELETED') await unlessGone(this.act('forceDelete'));
        if (server.status === 'ERROR') throw await this.failure(server);
        return false;
      },
      startMsSince(began),
    );
  }

  private async confirmResize(): Promise<void> {
    if ((await this.settled('be resized')).status !== 'VERIFY_RESIZE') return;
    await this.service.post(`${this.path}/action`, { confirmResize: null }).catch(async (error) => {
      if (hasStatus(error, 409) && /is locked/.test(error.message)) await this.act('confirmResize');
      // An earlier call, or Nova's own timer, has confirmed it.
      else if (!hasStatus(error, 400, 409)) throw error;
    });
    await this.settled('finish resizing', ({ status }) => status !== 'VERIFY_RESIZE');
  }

  private async flavor(): Promise<string> {
    type Reply = { server: { flavor: { id: string } } };
    return (await this.service.get<Reply>(this.path, { microversion: SHOWS_FLAVOR_ID })).server.flavor.id;
  }

  /** A cloud that does not give the reason must not hide the failure behind an error of its own. */
  private async lastActionReason(): Promise<string> {
    const reply = this.service.get<{ instanceActions: Document[] }>(`${this.path}/os-instance-actions`);
    const message = (await reply.catch(() => undefined))?.instanceActions[0]?.message;
    return message && message !== 'Error' ? `: ${message}` : '. There may be no host with room for the new flavor.';
  }
}

/** Heat's choice: of the network whose name sorts last. */
export function firstAddress({ addresses }: Server): string | undefined {
  const names = Object.keys(addresses).sort().reverse();
  return names.flatMap((name) => addresses[name] ?? [])[0]?.addr;
}
