// What a load balancer and its parts share: statuses, quotas, and one change at a time.

import { Collection, type CollectionSpec, type Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { takeFailure } from '../core/failures.js';
import { conflict, forbidden } from '../core/fault.js';
import { defaultsOf, flag, list, readOnly, text } from '../core/fields.js';
import { tagFilters } from '../core/listing.js';
import type { Json } from '../core/store.js';
import { octaviaDialect } from './dialect.js';
import { limitOf } from './quotas.js';

export interface Part extends Owned {
  /** A load balancer's is its own id. */
  _balancer_id: string;
  provisioning_status: string;
}

export type PartSpec = Omit<CollectionSpec<Part>, 'dialect'> & {
  /** What a new one belongs to. A load balancer has none. */
  ownerOf?(context: Context, doc: Part): Part;
};

export const references = (docs: readonly { id: string }[]): Json[] => docs.map(({ id }) => ({ id }));

const dueTime = (context: Context): number => Date.now() + (context.settings.delays.loadbalancer ?? 0);

function lock(context: Context, loadBalancers: Collection<Part>, part: Part, allowed = ['ACTIVE']): void {
  const balancer = loadBalancers.get(context, part._balancer_id);
  const isOwn = balancer.id === part.id;
  if (!(isOwn ? allowed : ['ACTIVE']).includes(balancer.provisioning_status))
    throw conflict(`Load Balancer ${balancer.id} is immutable and cannot be updated.`);
  if (isOwn) return;
  const [now, then] = [{ provisioning_status: 'PENDING_UPDATE' }, { provisioning_status: 'ACTIVE' }];
  loadBalancers.transition(context, balancer, 'loadbalancer', now, then);
}

/** A part's changes lock one of `balancers`. Without that, this is the collection of load balancers itself. */
export function provisioned(spec: PartSpec, balancers?: Collection<Part>): Collection<Part> {
  const { singular, title } = spec;
  const fields = {
    admin_state_up: flag().default(true),
    project_id: text().fixed(),
    tags: list(text()).default([]).nullable(),
    provisioning_status: readOnly('PENDING_CREATE'),
    operating_status: readOnly('OFFLINE'),
    ...spec.fields,
  };
  const collection: Collection<Part> = new Collection<Part>({
    dialect: octaviaDialect,
    filters: tagFilters,
    path: `/${spec.plural ?? spec.kind}`,
    ...spec,
    fields,
    usage: () => ({ [singular]: 1 }),
    creating(context, doc) {
      const owner = spec.ownerOf?.(context, doc);
      doc._balancer_id = owner?._balancer_id ?? doc.id;
      doc.project_id = owner?.project_id ?? doc.project_id;
      if (!context.caller.admin && doc.project_id !== context.caller.projectId)
        throw octaviaDialect.forbidden('create', singular);
      if (owner) lock(context, balancers ?? collection, doc);
      const limit = limitOf(context, doc.project_id, singular);
      if (limit >= 0 && collection.find(context, { project_id: doc.project_id }).length >= limit)
        throw forbidden(`Quota has been met for resources: ${title}`);
      spec.creating?.(context, doc);
      const outcome = takeFailure(context, singular)
        ? { provisioning_status: 'ERROR' }
        : { provisioning_status: 'ACTIVE', operating_status: 'ONLINE' };
      collection.schedule(context, doc, dueTime(context), outcome);
    },
    updating(context, doc, before, changes) {
      lock(context, balancers ?? collection, doc);
      // Null resets a field.
      for (const [name, value] of Object.entries(defaultsOf(fields))) if (changes[name] === null) doc[name] = value;
      spec.updating?.(context, doc, before, changes);
      doc.provisioning_status = 'PENDING_UPDATE';
      collection.schedule(context, doc, dueTime(context), { provisioning_status: 'ACTIVE' });
    },
    deleting(context, doc) {
      spec.deleting?.(context, doc);
      lock(context, balancers ?? collection, doc, ['ACTIVE', 'ERROR']);
      collection.transition(context, doc, 'loadbalancer', { provisioning_status: 'PENDING_DELETE' }, null);
      return true;
    },
  });
  return collection;
}
