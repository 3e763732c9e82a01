// Sorts a state's resources into those that pass to the stack and those that stay with Terraform.
import { blocks, type Form, type Read } from './counterpart.js';
import { COUNTERPARTS } from './provider/index.js';
import type { State, StateResource } from './state.js';

export interface Chosen {
  readonly resource: StateResource;
  readonly form: Form;
}

export interface Selection {
  /** Each becomes a resource. */
  readonly chosen: readonly Chosen[];
  /** The addresses of all that passes to the stack, as a resource or as a part of one. */
  readonly taken: readonly string[];
  readonly left: readonly { readonly address: string; readonly reason: string }[];
}

export const isRead = (form: Form): form is Read => !('physicalId' in form);

/** One resource of the provider stands for all of a pool's members. */
function instancesOf(resource: StateResource): StateResource[] {
  if (resource.type !== 'openstack_lb_members_v2') return [resource];
  const stem = resource.address.replace(/\[(\d+|".*")\]$/, (key) => `_${key.replace(/\W+/g, '')}`);
  return blocks(resource.attributes.member).map((attributes) => {
    const key = JSON.stringify(`${attributes.address}_${attributes.protocol_port}`);
    return { ...resource, address: `${stem}[${key}]`, attributes };
  });
}

export function select({ resources }: State): Selection {
  const wholes = resources.filter(({ type, isDeposed }) => {
    const { formOf, partOf } = COUNTERPARTS.get(type) ?? {};
    return formOf && !partOf && !isDeposed;
  });
  // An association names its floating IP by its address.
  const managed = new Set(wholes.flatMap(({ attributes: { id, address } }) => [id, address ?? id]));
  const chosen: Chosen[] = [];

  function reasonToLeave(resource: StateResource): string | undefined {
    const { type, isDeposed, attributes } = resource;
    if (isDeposed) return 'It is an old copy, which Terraform has yet to destroy. Apply once more first.';
    if (!type.startsWith('openstack_')) return 'It belongs to another provider.';
    const { formOf, partOf, note = 'Convect does not know this type.' } = COUNTERPARTS.get(type) ?? {};
    if (partOf && managed.has(attributes[partOf])) return undefined;
    if (!formOf) return partOf ? 'It is a part of something that this state does not manage.' : note;
    for (const each of instancesOf(resource)) chosen.push({ resource: each, form: formOf(each.attributes) });
    return undefined;
  }

  const verdicts = resources.map((each) => ({ address: each.address, reason: reasonToLeave(each) }));
  return {
    chosen,
    taken: verdicts.flatMap(({ address, reason }) => (reason ? [] : address)),
    left: verdicts.flatMap(({ address, reason }) => (reason ? { address, reason } : [])),
  };
}

/** Barbican's things go by their URLs. */
export const idOfSource = ({ attributes }: StateResource): string =>
  String(attributes.secret_ref ?? attributes.container_ref ?? attributes.id);

export interface Question {
  readonly exactly: { address: string; type: string; ids: string[]; projectId?: string }[];
  readonly claims: string[];
  readonly names: Record<string, string>;
}

/** What to ask an import for. */
export function questionOf({ dataSources }: State, { chosen }: Selection): Question {
  const read = chosen.flatMap(({ resource, form }) => (isRead(form) ? { ...resource, ...form } : []));
  const names = dataSources.flatMap((each) =>
    each.attributes.name ? [[idOfSource(each), String(each.attributes.name)]] : [],
  );
  return {
    exactly: read.map(({ address, type, attributes, ids = [attributes.id] }) => ({
      address,
      type,
      ids: ids.map(String),
      projectId: String(attributes.project_id || attributes.tenant_id || '') || undefined,
    })),
    claims: read.flatMap(({ claims = [] }) => claims),
    names: Object.fromEntries(names),
  };
}
