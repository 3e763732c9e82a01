// A kind of thing that a service keeps: its members, who may see it, and hooks for its own rules.

import { type Context, param, type Rules } from './context.js';
import type { Fault } from './fault.js';
import { defaultsOf, fieldNamed } from './fields.js';
import { type Form, readForm } from './form.js';
import type { Amounts, Quotas } from './quotas.js';
import { type Doc, isIndexed, type Json } from './store.js';

export interface Owned extends Doc {
  project_id: string;
}

export type Operation = 'list' | 'show' | 'create' | 'update' | 'delete';

export interface CollectionSpec<T extends Doc> extends Form {
  /** Its name in the store, unique in the whole sandbox. */
  readonly kind: string;
  /** The key of its lists. By default, `kind`. */
  readonly plural?: string;
  /** By default, the plural with dashes. */
  readonly path?: string;
  /** Its name in messages. */
  readonly title: string;
  /** `project` (the default): each has an owner. `public`: all read and administrators write. `admin`: theirs alone. */
  readonly access?: 'project' | 'public' | 'admin';
  readonly operations?: readonly Operation[];
  /** Bodies are the document itself, not `{SINGULAR: document}`. */
  readonly bare?: boolean;
  /** For a path such as `/policies/:policy_id/rules`: the member that the path sets, and what it names. */
  readonly parent?: { readonly field: string; collection(): Collection };
  /** The members of a plain list. If there are any, `/detail` gives the full one. */
  readonly summary?: readonly string[];
  readonly createdStatus?: number;
  readonly deletedStatus?: number;
  readonly quotas?: Quotas;
  /** Filters that are more than a comparison with the member of that name. */
  readonly filters?: Readonly<Record<string, Filter<T>>>;
  usage?(doc: T): Amounts;
  /** Whether a caller who is neither its owner nor an administrator sees it. */
  visible?(context: Context, doc: T): boolean;
  /** Whether a list holds a document that the caller may see. */
  listed?(context: Context, doc: T): boolean;
  missing?(id: string): Fault;
  /** Checks and completes a new document. */
  creating?(context: Context, doc: T): void;
  created?(context: Context, doc: T): void;
  updating?(context: Context, doc: T, before: T, changes: Json): void;
  /** Refuses a delete. It may return true, having arranged a removal for later. */
  deleting?(context: Context, doc: T): unknown;
  /** Clears up what depended on it. */
  removed?(context: Context, doc: T): void;
  /** Members to add to or, when undefined, drop from what clients see. */
  view?(context: Context, doc: T): Json;
}

// A method's type, so that a collection of any one kind can stand where any kind will do.
export type Filter<T> = { test(context: Context, doc: T, values: string[]): boolean }['test'];

export class Collection<T extends Doc = Doc> {
  constructor(readonly spec: CollectionSpec<T>) {}

  get hasOwners(): boolean {
    return (this.spec.access ?? 'project') === 'project';
  }

  /** Whoever owns it. */
  peek(context: Context, id: string | null | undefined): T | undefined {
    return id ? context.store.get<T>(this.spec.kind, id) : undefined;
  }

  /** As the caller sees it. By default, the one that the path names. */
  get(context: Context, id = param(context)): T {
    const doc = this.peek(context, id);
    if (doc && this.canSee(context, doc)) return doc;
    throw this.missing(id);
  }

  /** As `get`, for a caller who means to change it. */
  own(context: Context, id = param(context), action = 'update'): T {
    const doc = this.get(context, id);
    if (!context.caller.admin && !this.isOwner(context, doc))
      throw this.spec.dialect.forbidden(action, this.spec.singular);
    return doc;
  }

  missing(id: string): Fault {
    return this.spec.missing?.(id) ?? this.spec.dialect.missing(this.spec.title, id);
  }

  isOwner(context: Context, doc: T): boolean {
    return this.hasOwners && doc.project_id === context.caller.projectId;
  }

  canSee(context: Context, doc: T): boolean {
    if (context.caller.admin || this.isOwner(context, doc)) return true;
    return this.spec.visible?.(context, doc) ?? this.spec.access === 'public';
  }

  /** Of all projects: those whose members equal or hold these values. Name the most selective member first. */
  find(context: Context, where: Json = {}): T[] {
    return [...this.matches(context, where)];
  }

  first(context: Context, where: Json): T | undefined {
    return this.matches(context, where).next().value;
  }

  create(context: Context, input: unknown, internal: Json = {}): T {
    const doc = {
      id: this.spec.dialect.newId(),
      ...(this.hasOwners && { project_id: context.caller.projectId }),
      ...defaultsOf(this.spec.fields),
      ...readForm(context, this.spec, input),
      ...internal,
    } as T;
    this.spec.creating?.(context, doc);
    this.rules(context)?.creating?.(context, doc);
    this.save(context, doc);
    this.spec.created?.(context, doc);
    this.rules(context)?.created?.(context, doc);
    return doc;
  }

  update(context: Context, before: T, input: unknown): T {
    const changes = readForm(context, this.spec, input, 'update');
    const doc = { ...structuredClone(before), ...changes };
    this.rules(context)?.updating?.(context, doc, before, changes);
    this.spec.updating?.(context, doc, before, changes);
    return this.save(context, doc);
  }

  /** Writes without any check but the quotas. */
  save(context: Context, doc: T, changes: Partial<T> = {}): T {
    const { kind, dialect, quotas, usage } = this.spec;
    Object.assign(doc, changes, dialect.stamp(this.peek(context, doc.id)));
    if (usage) quotas?.charge(context, doc, usage(doc));
    context.store.put(kind, doc);
    return doc;
  }

  /** Sets some members now, and others (null: removes it) once the delay of that name has passed. */
  transition(context: Context, doc: T, delay: string, now: Partial<T>, then: Partial<T> | null): void {
    this.save(context, doc, now);
    this.schedule(context, doc, Date.now() + (context.settings.delays[delay] ?? 0), then);
  }

  schedule(context: Context, doc: T, due: number, patch: Partial<T> | null): void {
    context.store.schedule({ kind: this.spec.kind, id: doc.id, patch }, due);
  }

  delete(context: Context, doc: T): void {
    this.rules(context)?.deleting?.(context, doc);
    if (this.spec.deleting?.(context, doc) !== true) this.remove(context, doc);
  }

  /** Deletes without any check. */
  remove(context: Context, doc: T): void {
    context.store.delete(this.spec.kind, doc.id);
    this.spec.removed?.(context, doc);
    this.rules(context)?.removed?.(context, doc);
  }

  removeAll(context: Context, where: Json): void {
    for (const doc of this.find(context, where)) this.remove(context, doc);
  }

  view(context: Context, doc: T): Json {
    const shown: Json = { ...doc, ...this.spec.view?.(context, doc), ...this.rules(context)?.view?.(context, doc) };
    const members: Json = {};
    for (const name in shown) {
      const value = shown[name];
      if (value !== undefined && this.shows(context, name)) members[name] = value;
    }
    return members;
  }

  /** The body that shows one. */
  wrap(context: Context, doc: T): Json {
    return this.spec.bare ? this.view(context, doc) : { [this.spec.singular]: this.view(context, doc) };
  }

  private shows({ caller, version }: Context, name: string): boolean {
    const { hidden, admin, since = 0 } = fieldNamed(this.spec.fields, name)?.rules ?? {};
    return !hidden && !name.startsWith('_') && version >= since && (admin !== 'sees' || caller.admin);
  }

  private rules(context: Context): Rules<T> | undefined {
    return context.rules.get(this.spec.kind);
  }

  private *matches(context: Context, where: Json): Generator<T, undefined> {
    const wanted = Object.entries(where);
    const by = wanted.find(([field, value]) => isIndexed(field) && value && typeof value === 'string');
    for (const doc of context.store.scan<T>(this.spec.kind, { by: by as [string, string] | undefined })) {
      if (wanted.every(([field, value]) => [doc[field]].flat().includes(value))) yield doc;
    }
  }
}

export type Relation = readonly [kind: string, rules: Rules];

/** Gives a collection its rules about the collections that refer to it. Each has at most one set. */
export const relate = <T extends Doc>({ spec }: Collection<T>, rules: Rules<T>): Relation => [spec.kind, rules];
