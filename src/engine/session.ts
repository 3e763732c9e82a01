// What a plan, an operation and a read have in common: one tree, seen through one cloud.
import type { Cloud, SoftwareConfigReader } from '../plugin/index.js';
import { physicalIdsOf, type Store } from '../store/index.js';
import type { Catalog, KnownType } from './catalog.js';
import type { GuestSettings } from './guest-access.js';
import type { Instance } from './instance.js';
import type { Layout } from './layout.js';
import { MAX_RESOURCES } from './limits.js';
import { Names } from './names.js';
import { Pacer } from './pacer.js';
import type { Program, Programs } from './program.js';
import { PROVIDER } from './provider.js';
import { Reader } from './reader.js';
import { Siblings } from './siblings.js';
import { storedConfigs } from './software-configs.js';
import type { ResourceView } from './stack-view.js';
import type { StackNode, Tree } from './tree.js';

export interface Services {
  readonly store: Store;
  readonly catalog: Catalog;
  readonly programs: Programs;
  readonly maxResources?: number;
  readonly guests?: GuestSettings;
}

export interface SessionOptions {
  readonly catalog: Catalog;
  /** Absent in `validate`, as are the cloud and the tree. */
  readonly services?: Services;
  readonly cloud?: Cloud;
  readonly tree?: Tree;
  readonly projectId?: string;
  readonly region?: string;
  readonly pacer?: Pacer;
}

export class Session {
  readonly catalog: Catalog;
  readonly reader = new Reader();
  readonly pacer: Pacer;
  readonly names: Names;
  readonly siblings = new Siblings(this);
  readonly views = new WeakMap<Instance, ResourceView>();
  readonly layouts = new WeakMap<StackNode, Layout>();
  readonly programs = new Map<string, Program>();
  private readonly idsByType = new Map<string, Promise<Set<string>>>();
  softwareConfigs: SoftwareConfigReader;
  /** Set by an owner, which may keep a fetched attribute on its instance. */
  onAttributeFetched: ((instance: Instance) => void) | undefined;

  constructor(readonly options: SessionOptions) {
    this.catalog = options.catalog;
    this.pacer = options.pacer ?? new Pacer(options.projectId);
    this.names = new Names(options.catalog, options.cloud, options.tree);
    this.softwareConfigs = storedConfigs(options.services?.store, options.projectId);
  }

  async recordedIds(projectId: string, type: string): Promise<ReadonlySet<string>> {
    const { services } = this.options;
    if (services && !this.idsByType.has(type))
      this.idsByType.set(type, physicalIdsOf(services.store.db, projectId, type));
    return this.idsByType.get(type) ?? new Set();
  }

  get maxResources(): number {
    return this.options.services?.maxResources ?? MAX_RESOURCES;
  }

  get guests(): GuestSettings {
    return this.options.services?.guests ?? JSON.parse(this.options.tree?.guests ?? '{}');
  }

  get store(): Store {
    if (!this.options.services) throw new Error('There is no state.');
    return this.options.services.store;
  }

  get cloud(): Cloud {
    if (!this.options.cloud) throw new Error('No cloud is configured.');
    return this.options.cloud;
  }

  typeOf({ resolvedType }: Instance): KnownType {
    const type = resolvedType === PROVIDER.handlers.type ? PROVIDER : this.catalog.types.get(resolvedType);
    if (!type) throw new Error(`The type ${resolvedType} is no longer available. Load the plugin that provides it.`);
    return type;
  }
}
