import type { Context } from '../core/context.js';
import { commonDialect, type Dialect } from '../core/dialect.js';
import { forbidden } from '../core/fault.js';
import { Quotas } from '../core/quotas.js';
import type { Json } from '../core/store.js';

export const novaDialect: Dialect = {
  ...commonDialect,
  listsOwnProject: true,
  forbidden: (action, singular) =>
    forbidden(`Policy doesn't allow os_compute_api:${singular}:${action} to be performed.`),
};

export const novaQuotas = new Quotas(
  'compute',
  ({ version }) => ({
    instances: 1000,
    cores: 4000,
    ram: 8_192_000,
    key_pairs: 1000,
    metadata_items: 128,
    server_groups: 500,
    server_group_members: 1000,
    ...(version < 57 && { injected_files: 5, injected_file_content_bytes: 10_240, injected_file_path_bytes: 255 }),
  }),
  ({ name, requested, used, limit }) =>
    forbidden(`Quota exceeded for ${name}: Requested ${requested}, but already used ${used} of ${limit} ${name}`),
);

export const HOST = 'sandbox';

export const bookmark = ({ url }: Context, path: string): Json => ({
  rel: 'bookmark',
  href: `${url.origin}/compute${path}`,
});

export function linksOf(context: Context, path: string): Json[] {
  return [{ rel: 'self', href: `${context.url.origin}/compute/v2.1${path}` }, bookmark(context, path)];
}
