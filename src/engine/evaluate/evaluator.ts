// What a plan, an operation and a read have in common: one tree, seen through one cloud.

import type { Cloud, SoftwareConfigReader } from '../../plugin/index.js';
import type { GuestSettings, ProjectRecords, Store } from '../../store/index.js';
import type { ValueMap } from '../../template/index.js';
import type { Clock } from '../model/clock.js';
import { SYSTEM_CLOCK } from '../model/clock.js';
import type { Instance, StackNode } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import { MAX_RESOURCES } from '../model/limits.js';
import type { ParsedGoal } from '../model/parsed-goal.js';
import type { ParsedGoals } from '../model/parsed-goals.js';
import { TimeSlicer } from '../model/time-slicer.js';
import type { Tree } from '../model/tree.js';
import type { Catalog, KnownType } from '../types/catalog.js';
import { PROVIDER } from '../types/provider.js';
import { Fetcher } from './fetcher.js';
import { Names, type PlannedIds } from './names.js';
import type { ResourceView } from './stack-view.js';

/** What a process has once, for all its stacks. */
export interface Services {
  readonly store: Store;
  readonly catalog: Catalog;
  readonly parsedGoals: ParsedGoals;
  readonly clock: Clock;
  readonly maxResources?: number;
  readonly maxResourceBytes?: number;
  readonly guests?: GuestSettings;
}

export interface EvaluatorOptions {
  readonly catalog: Catalog;
  /** Absent in `validate`, as are the cloud and the tree. */
  readonly services?: Services;
  readonly cloud?: Cloud;
  readonly tree?: Tree;
  readonly projectId?: string;
  readonly region?: string;
  readonly slicer?: TimeSlicer;
  /** An attribute whose fetch would make something in the cloud is unknown instead. */
  readonly makesNothing?: boolean;
  readonly plannedIds?: PlannedIds;
  /** It answers a guest, so it reads through `Store.urgent`. */
  readonly isUrgent?: boolean;
}

/** What the resources of a tree know of each other, by the keys that their types declare. */
export interface Relatives {
  /** Call it when an instance may have gained keys or references. */
  note(instance: Instance): void;
  holdersOf(key: string): Instance[];
  isWanted(key: string, asker: Instance): Promise<boolean>;
}

/** Holds what evaluating one tree has fetched and worked out so far. */
export class Evaluator {
  readonly catalog: Catalog;
  readonly clock: Clock;
  readonly fetcher: Fetcher;
  readonly slicer: TimeSlicer;
  readonly names: Names;
  /** Not a weak map: with a large stack's instances in one, each garbage collection would stall the process. */
  readonly views = new Map<Instance, ResourceView>();
  readonly layouts = new WeakMap<StackNode, Layout>();
  readonly parsedGoals = new Map<string, ParsedGoal>();
  private readonly idsByType = new Map<string, Promise<Set<string>>>();
  /** From what `get_resource` gives to its instance. It is built when a handler first asks for a sibling. */
  references: Map<string, Instance> | undefined;
  /** An owner and an adoption lay the configs that they have not written yet over the stored ones. */
  softwareConfigs: SoftwareConfigReader = {
    get: async (id) => this.options.services && this.project.softwareConfigs.get(id),
  };
  /** Set by a plan and by an owner. */
  relatives: Relatives | undefined;
  /** The instances of which an evaluation has read an attribute that comes from the cloud. */
  readonly consulted = new WeakSet<Instance>();
  /** The attributes that a plan or a read has fetched, since those may keep nothing on an instance. */
  readonly unrecorded = new Map<Instance, ValueMap>();
  /** Set by an owner, which may keep a fetched attribute on its instance. */
  onAttributeFetched: ((instance: Instance) => void) | undefined;

  constructor(readonly options: EvaluatorOptions) {
    this.catalog = options.catalog;
    this.clock = options.services?.clock ?? SYSTEM_CLOCK;
    this.slicer = options.slicer ?? new TimeSlicer(options.projectId);
    this.fetcher = new Fetcher(this.slicer.budget);
    this.names = new Names(options.catalog, options.cloud, options.tree, options.plannedIds);
  }

  async recordedIds(type: string): Promise<ReadonlySet<string>> {
    if (this.options.services && !this.idsByType.has(type)) this.idsByType.set(type, this.project.physicalIdsOf(type));
    return this.idsByType.get(type) ?? new Set();
  }

  get maxResourceBytes(): number | undefined {
    return this.options.services?.maxResourceBytes;
  }

  get maxResources(): number {
    return this.options.services?.maxResources ?? MAX_RESOURCES;
  }

  get guests(): GuestSettings {
    return this.options.services?.guests ?? this.options.tree?.guests ?? {};
  }

  get store(): Store {
    const { services, isUrgent } = this.options;
    if (!services) throw new Error('There is no state.');
    return isUrgent ? services.store.urgent : services.store;
  }

  /** The rows of the stack's project. */
  get project(): ProjectRecords {
    return this.store.project(this.options.projectId ?? '');
  }

  get cloud(): Cloud {
    if (!this.options.cloud) throw new Error('No cloud is configured.');
    return this.options.cloud;
  }

  /** Absent if the plugin that provided the type is not loaded. */
  findType({ resolvedType }: Instance): KnownType | undefined {
    return resolvedType === PROVIDER.handlers.type ? PROVIDER : this.catalog.types.get(resolvedType);
  }

  typeOf(instance: Instance): KnownType {
    const type = this.findType(instance);
    if (type) return type;
    throw new Error(`The type ${instance.resolvedType} is no longer available. Load the plugin that provides it.`);
  }
}
