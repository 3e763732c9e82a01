// Resources in the form of Heat's export, abandon and snapshot documents.

import { mask, toPlain } from '../../template/index.js';
import type { StackNode } from '../model/instance.js';
import type { Tree } from '../model/tree.js';

export interface ExportedResource {
  readonly name: string;
  readonly type: string;
  readonly action: string;
  readonly status: string;
  readonly resource_id: string | null;
  readonly metadata: unknown;
  readonly resource_data: unknown;
  /** For a nested stack. */
  readonly resources?: Readonly<Record<string, ExportedResource>>;
}

/** Secrets and the handlers' data are left out unless `withSecrets` is set. */
export function exportResources(tree: Tree, stack: StackNode, withSecrets = false): Record<string, ExportedResource> {
  const current = stack.instances().filter((instance) => instance.current);
  return Object.fromEntries(
    current.map((instance) => {
      const { name, type, action, status, physicalId, metadata, data } = instance;
      const child = tree.childOf(instance);
      const exported: ExportedResource = {
        name,
        type,
        action,
        status,
        resource_id: physicalId ?? null,
        metadata: toPlain(withSecrets ? metadata : mask(metadata)) ?? {},
        resource_data: withSecrets ? data : {},
        ...(child && { resources: exportResources(tree, child, withSecrets) }),
      };
      return [name, exported];
    }),
  );
}
