import { Collection, type CollectionSpec } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { commonDialect, type Dialect, identityFault } from '../core/dialect.js';
import { conflict, forbidden, notFound } from '../core/fault.js';
import { text } from '../core/fields.js';
import type { Doc, Json } from '../core/store.js';
import { hexId } from '../core/values.js';

export const keystoneDialect: Dialect = {
  ...commonDialect,
  updateMethod: 'PATCH',
  createdStatus: 201,
  deletedStatus: 204,
  pageSize: undefined,
  newId: hexId,
  pageLinks: (context) => ({ links: { self: context.url.href, previous: null, next: null } }),
  faultReply: identityFault,
  missing: (title, id) => notFound(`Could not find ${title}: ${id}.`),
  forbidden: (action, singular) =>
    forbidden(
      `You are not authorized to perform the requested action: identity:${action}_${singular}${action === 'list' ? 's' : ''}.`,
    ),
};

export interface Named extends Doc {
  name: string;
}

export const identityUrl = (context: Context, path: string): string => `${context.url.origin}/identity/v3${path}`;

type KeystoneSpec<T extends Doc> = Omit<CollectionSpec<T>, 'dialect' | 'kind' | 'title'> & {
  /** Members that no two may share. */
  readonly uniqueBy?: readonly string[];
};

export function keystoneCollection<T extends Doc>(spec: KeystoneSpec<T>): Collection<T> {
  const { singular, uniqueBy } = spec;
  const kind = `${singular}s`;
  function checkUnique(context: Context, doc: T): void {
    const key: Json | undefined = uniqueBy && Object.fromEntries(uniqueBy.map((field) => [field, doc[field]]));
    if (key && collection.find(context, key).some((other) => other.id !== doc.id)) {
      throw conflict(
        `Conflict occurred attempting to store ${singular} - Duplicate entry found with name ${doc.name}.`,
      );
    }
  }
  const collection: Collection<T> = new Collection<T>({
    dialect: keystoneDialect,
    kind,
    title: singular,
    access: 'admin',
    path: `/${kind}`,
    extensible: true,
    ...spec,
    // Clients echo the id in an update, but may not choose it.
    fields: { id: text().updateOnly(), ...spec.fields },
    creating(context, doc) {
      spec.creating?.(context, doc);
      checkUnique(context, doc);
    },
    updating(context, doc, before, changes) {
      if (doc.id !== before.id) throw keystoneDialect.badField('id', 'It cannot be changed.');
      spec.updating?.(context, doc, before, changes);
      checkUnique(context, doc);
    },
    view(context, doc) {
      const path = (spec.path ?? `/${kind}`).replace(':user_id', String(doc.user_id));
      return { links: { self: identityUrl(context, `${path}/${doc.id}`) }, ...spec.view?.(context, doc) };
    },
  });
  return collection;
}

/** A list that is not one collection's own. */
export function listOf<T extends Doc>(context: Context, collection: Collection<T>, docs: readonly T[]): Json {
  const { kind } = collection.spec;
  return {
    [kind]: docs.map((doc) => collection.view(context, doc)),
    ...keystoneDialect.pageLinks(context, kind, undefined),
  };
}
