// Reads stacks from a live Heat. Every call here is a GET.
import { type Catalog, MAX_NESTING, Refusal } from '../engine/index.js';
import { type Service, segment } from '../openstack/index.js';
import {
  fromPlain,
  isMap,
  MASK,
  mapMembers,
  parseJson,
  suggest,
  type Value,
  type ValueMap,
} from '../template/index.js';

interface Linked {
  readonly links: readonly { rel: string; href: string }[];
}

interface ListedStack {
  readonly id: string;
  readonly stack_name: string;
  readonly stack_status: string;
  readonly tags?: readonly string[] | null;
}

interface ListedResource extends Linked {
  readonly resource_name: string;
  readonly resource_type: string;
  readonly resource_status: string;
  readonly physical_resource_id: string;
  readonly creation_time?: string;
}

const pathOf = ({ stack_name, id }: Pick<ListedStack, 'stack_name' | 'id'>): string =>
  `/stacks/${segment(stack_name)}/${segment(id)}`;

function stateOf(state: string): { action: string; status: string } {
  const [action = '', ...status] = state.split('_');
  return { action, status: status.join('_') };
}

/** The attributes to ask for, or nothing if a resource of this type is not to be asked about. */
type Wanted = (type: string, isNested: boolean) => readonly string[] | undefined;

/** Only what adoption needs, since reading some attributes, such as a policy's URL, makes Heat create credentials. */
function wantedOf({ types }: Catalog, registry: Value | undefined): Wanted {
  return (type, isNested) => {
    const known = types.get(String((isMap(registry) && registry.get(type)) || type));
    return known || isNested ? known?.handlers.handover?.asksHeat : ['show'];
  };
}

export class LiveHeat {
  constructor(private readonly service: Service) {}

  /** With exact values, since 1.0 in place of 1 could replace a server. */
  private async exact(path: string): Promise<ValueMap> {
    const document = parseJson((await this.service.request('GET', path)).body.toString());
    if (!isMap(document)) throw new Error(`Heat's answer to ${path} is not a map.`);
    return document;
  }

  private stacks(): Promise<ListedStack[]> {
    return this.service.list('/stacks', 'stacks', { query: { show_hidden: true } });
  }

  /** By physical id, the stack that manages it. */
  async managedIds(): Promise<Record<string, string>> {
    const lists = (await this.stacks()).map(async (stack) => {
      const query = { nested_depth: MAX_NESTING };
      const listed = await this.service.list<ListedResource>(`${pathOf(stack)}/resources`, 'resources', { query });
      return listed.flatMap(({ physical_resource_id: id }) => (id ? [[id, `${stack.stack_name} in Heat`]] : []));
    });
    return Object.fromEntries((await Promise.all(lists)).flat());
  }

  private async detailsOf(path: string, with_attr: readonly string[]): Promise<object> {
    type Shown = { resource: { attributes?: object } };
    const shown = with_attr.length > 0 ? await this.service.get<Shown>(path, { query: { with_attr } }) : undefined;
    const attributes = Object.fromEntries(
      Object.entries(shown?.resource.attributes ?? {}).filter(([, value]) => value !== MASK),
    );
    return { attributes, ...(await this.service.get(`${path}/metadata`)) };
  }

  private async entryOf(wanted: Wanted, stack: string, resource: ListedResource, depth: number): Promise<object> {
    const { resource_name: name, resource_type: type, physical_resource_id: id } = resource;
    const entry = { name, type, ...stateOf(resource.resource_status), resource_id: id || null };
    const path = `${stack}/resources/${segment(name)}`;
    const nested = resource.links.find(({ rel }) => rel === 'nested');
    const with_attr = entry.action === 'INIT' ? undefined : wanted(type, nested !== undefined);
    const details = with_attr && (await this.detailsOf(path, with_attr));
    if (!nested) return { ...entry, ...details };
    // The link may name another host, so only its end is used.
    const stack_name = decodeURIComponent(nested.href.split('/').at(-2) ?? '');
    const inner = pathOf({ stack_name, id });
    const [template, resources] = await Promise.all([
      this.exact(`${inner}/template`),
      this.resourcesOf(wanted, inner, depth + 1),
    ]);
    return { ...entry, ...details, name: stack_name, template, resources };
  }

  private async resourcesOf(wanted: Wanted, stack: string, depth: number): Promise<Map<string, object>> {
    if (depth > MAX_NESTING) throw new Refusal('limit', `Stacks are nested deeper than the limit of ${MAX_NESTING}.`);
    const listed = await this.service.list<ListedResource>(`${stack}/resources`, 'resources');
    // Of two with one name, the newer has replaced the other.
    const byAge = listed.toSorted((a, b) => String(a.creation_time).localeCompare(String(b.creation_time)));
    return new Map(
      await Promise.all(
        byAge.map(async (each) => [each.resource_name, await this.entryOf(wanted, stack, each, depth)] as const),
      ),
    );
  }

  /** Where the stack of a document is. */
  async urlOf(document: ValueMap): Promise<string> {
    return (
      (await this.service.url()) + pathOf({ stack_name: String(document.get('name')), id: String(document.get('id')) })
    );
  }

  /** An abandon document, with attributes in place of the data that Heat keeps to itself. */
  async document(catalog: Catalog, name: string): Promise<ValueMap> {
    const all = await this.stacks();
    const stack = all.find(({ stack_name, id }) => stack_name === name || id === name);
    if (!stack) {
      const suggestion =
        suggest(
          name,
          all.map(({ stack_name }) => stack_name),
        ) ?? '';
      throw new Refusal('not-found', `Heat has no stack named "${name}" in this project. ${suggestion}`.trim());
    }
    const state = stateOf(stack.stack_status);
    if (state.status === 'IN_PROGRESS')
      throw new Refusal('busy', `In Heat, ${name} is ${stack.stack_status}. Wait until that has ended.`);
    const path = pathOf(stack);
    const [template, environment, files] = await Promise.all(
      ['template', 'environment', 'files'].map((part) => this.exact(`${path}/${part}`)),
    );
    const resources = await this.resourcesOf(wantedOf(catalog, environment?.get('resource_registry')), path, 0);
    return fromPlain({
      id: stack.id,
      name: stack.stack_name,
      ...state,
      tags: stack.tags,
      template,
      environment,
      files,
      resources,
    }) as ValueMap;
  }
}

function sectionsOf(document: ValueMap): ValueMap[] {
  const environment = document.get('environment');
  return ['parameters', 'parameter_defaults']
    .map((name) => (isMap(environment) ? environment.get(name) : null))
    .filter(isMap);
}

/** The hidden parameters whose values Heat has masked. */
export function maskedParameters(document: ValueMap): string[] {
  return [
    ...new Set(
      sectionsOf(document).flatMap((section) => [...section].flatMap(([name, value]) => (value === MASK ? name : []))),
    ),
  ];
}

export function unmask(document: ValueMap, name: string, value: Value): void {
  for (const section of sectionsOf(document)) if (section.get(name) === MASK) section.set(name, value);
}

/** The body of a PATCH after which Heat's delete of the stack deletes none of its resources. */
export function retainingPatch(document: ValueMap): Value {
  const template = document.get('template') as ValueMap;
  const [section, member] = template.has('heat_template_version')
    ? ['resources', 'deletion_policy']
    : ['Resources', 'DeletionPolicy'];
  const retained = (resource: Value): Value =>
    isMap(resource) && !resource.has('external_id') ? new Map(resource).set(member, 'Retain') : resource;
  return fromPlain({
    template: new Map(template).set(section, mapMembers(template.get(section) ?? new Map(), retained)),
  });
}
