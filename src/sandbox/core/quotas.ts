import { type Context, param } from './context.js';
import type { Dialect } from './dialect.js';
import type { Fault } from './fault.js';
import { type Fields, integer } from './fields.js';
import type { Doc } from './store.js';

export type Amounts = Record<string, number>;

export interface Excess {
  readonly name: string;
  readonly requested: number;
  readonly used: number;
  readonly limit: number;
}

/** Limits set for this project hold for every project that has none of its own. */
export const EVERY_PROJECT = '*';

/** One service's limits. -1 is no limit. */
export class Quotas {
  constructor(
    readonly service: string,
    private readonly defaults: (context: Context) => Amounts,
    private readonly exceeded: (excess: Excess) => Fault,
  ) {}

  limits(context: Context, project: string): Amounts {
    return { ...this.defaults(context), ...this.own(context, EVERY_PROJECT), ...this.own(context, project) };
  }

  fields(context: Context): Fields {
    return Object.fromEntries(Object.keys(this.defaults(context)).map((name) => [name, integer(-1)]));
  }

  set(context: Context, project: string, limits: Amounts): void {
    const merged = { ...this.own(context, project), ...limits };
    context.store.put('quotas', { id: this.key(project), service_id: this.service, project, limits: merged });
  }

  reset(context: Context, project: string): void {
    context.store.delete('quotas', this.key(project));
  }

  projectsWithOwnLimits(context: Context): string[] {
    const docs = [...context.store.scan('quotas', { by: ['service_id', this.service] })];
    return docs.map((doc) => String(doc.project)).filter((project) => project !== EVERY_PROJECT);
  }

  used(context: Context, project: string, name: string): number {
    return context.store.total(project, this.key(name));
  }

  /** Each limit with its use, which the services name differently. */
  details(context: Context, project: string, usedKey: string): Record<string, Amounts> {
    return Object.fromEntries(
      Object.entries(this.limits(context, project)).map(([name, limit]) => [
        name,
        { limit, [usedKey]: this.used(context, project, name), reserved: 0 },
      ]),
    );
  }

  /** Records what a document takes from now on, and refuses growth past a limit. */
  charge(context: Context, doc: Doc, amounts: Amounts): void {
    const project = String(doc.project_id);
    for (const [name, amount] of Object.entries(amounts)) {
      const requested = amount - (doc._usage?.[this.key(name)] ?? 0);
      if (requested > 0) this.check(context, project, name, requested, this.used(context, project, name));
    }
    doc._usage = Object.fromEntries(Object.entries(amounts).map(([name, amount]) => [this.key(name), amount]));
  }

  check(context: Context, project: string, name: string, requested: number, used = 0): void {
    const limit = this.limits(context, project)[name] ?? -1;
    if (limit >= 0 && used + requested > limit) throw this.exceeded({ name, requested, used, limit });
  }

  private own(context: Context, project: string): Amounts | undefined {
    return context.store.get('quotas', this.key(project))?.limits as Amounts | undefined;
  }

  private key(name: string): string {
    return `${this.service}/${name}`;
  }
}

/** The project whose quotas a request asks about. Only an administrator may ask about another's. */
export function quotaProject(context: Context, dialect: Dialect): string {
  const { caller, url } = context;
  const project = param(context) || (caller.admin && url.searchParams.get('tenant_id')) || caller.projectId;
  if (project !== caller.projectId && !caller.admin) throw dialect.forbidden('show', 'quota');
  return project;
}
