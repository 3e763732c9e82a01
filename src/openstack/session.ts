import { LRUCache } from 'lru-cache';
import { kindOf, regionsIn } from './catalog.js';
import { type Cloud, type ComputeFlavor, type Elsewhere, type Identity, segment } from './cloud.js';
import type { CloudConfig } from './config.js';
import { Keystone, type Login } from './login/keystone.js';
import { currentUser } from './login/user.js';
import { ServiceClient } from './service.js';
import { type CallWatcher, Transport } from './transport.js';

/** Says whether an address that a template gave, such as another cloud's, may be called. */
export type MayReach = (url: string) => boolean;

/** A login to one region of a cloud. */
export class Session implements Cloud {
  readonly name: string;
  private readonly others = new LRUCache<string, Session>({ max: 100 });
  private readonly services = new Map<string | undefined, ServiceClient>();
  private strict: Session | undefined;
  readonly compute: Cloud['compute'] = {
    flavor: (id) =>
      this.once(
        `flavor ${id}`,
        async () => (await this.service('compute').get<{ flavor: ComputeFlavor }>(`/flavors/${segment(id)}`)).flavor,
      ),
  };

  constructor(
    readonly config: CloudConfig,
    private readonly transport: Transport,
    private readonly keystone: Keystone,
    private readonly mayReach?: MayReach,
    private readonly watched?: { readonly plain: Session; readonly watcher: CallWatcher },
  ) {
    this.name = config.name;
  }

  async identity(): Promise<Identity> {
    const { project, user, roles = [] } = await this.keystone.login();
    return {
      authUrl: this.keystone.url,
      projectId: project.id,
      userId: user.id,
      userName: user.name,
      roles: roles.map((role) => role.name),
      region: this.config.region_name,
    };
  }

  /** The catalog's regions. Where none is configured, the first is used. */
  async regions(): Promise<string[]> {
    return regionsIn(this.config, (await this.keystone.login()).catalog ?? []);
  }

  async hasService(type: string): Promise<boolean> {
    return (await this.service(type).endpoint()) !== undefined;
  }

  service(type: string): ServiceClient {
    if (this.watched) return this.watched.plain.service(type).watchedBy(this.watched.watcher);
    const kind = kindOf(type);
    const client =
      this.services.get(kind.types[0]) ?? new ServiceClient(kind, this.config, this.keystone, this.transport);
    this.services.set(kind.types[0], client);
    return client;
  }

  once<T>(question: string, ask: () => Promise<T>): Promise<T> {
    return this.watched?.watcher.once?.(question, ask) ?? ask();
  }

  async token(): Promise<string> {
    return (await this.keystone.login()).token;
  }

  /** All that Keystone says of the token. */
  login(): Promise<Login> {
    return this.keystone.login();
  }

  /** Someone else's login to the same cloud. It shares this session's connections. */
  forLogin(config: CloudConfig): Session {
    return new Session(config, this.transport, new Keystone(config, this.transport));
  }

  /** The same session, whose calls go past the watcher. */
  watchedBy(watcher: CallWatcher): Session {
    return new Session(this.config, this.transport, this.keystone, this.mayReach, { plain: this, watcher });
  }

  /** A service's versioned root. */
  endpoint(type: string): Promise<string> {
    return this.service(type).url();
  }

  /** Shares this session's login and connections, so closing either closes both. */
  forRegion(name: string | undefined): Session {
    return name === undefined || name === this.config.region_name ? this : this.elsewhere({ region: name });
  }

  /** For work whose region was not recorded: it stops where the catalog leaves a choice. */
  inOnlyRegion(): Session {
    if (this.config.region_name !== undefined) return this;
    this.strict ??= new Session(
      { ...this.config, needsOnlyRegion: true },
      this.transport,
      this.keystone,
      this.mayReach,
    );
    return this.strict;
  }

  elsewhere(where: Elsewhere): Session {
    // The watcher's answers are about this region.
    if (this.watched)
      return this.watched.plain.elsewhere(where).watchedBy({ ...this.watched.watcher, once: undefined });
    const key = JSON.stringify(where);
    const session = this.others.get(key) ?? this.open(where);
    this.others.set(key, session);
    return session;
  }

  private open({ region, auth, ca, insecure }: Elsewhere): Session {
    const config = auth
      ? { name: auth.auth_url ?? '', auth, region_name: region }
      : { ...this.config, region_name: region ?? this.config.region_name };
    if (!auth && !ca && !insecure) return new Session(config, this.transport, this.keystone, this.mayReach);
    const transport = new Transport({ ...config, ca, verify: !insecure }, auth && this.mayReach);
    // This cloud's own login keeps its own checks of certificates.
    return new Session(config, transport, auth ? new Keystone(config, transport) : this.keystone, this.mayReach);
  }

  /** Lets calls in flight finish. */
  close(): Promise<void> {
    return this.transport.close();
  }
}

/** Makes no call: the login happens when it is first needed. */
export function connect(config: CloudConfig, mayReach?: MayReach): Session {
  const transport = new Transport(config);
  return new Session(config, transport, new Keystone(config, transport, currentUser()), mayReach);
}
