// Reads Heat's abandon document.
import type { Cloud, Counterpart, Inheritance } from '../../plugin/index.js';
import {
  isMap,
  locate,
  type Problem,
  parseDocument,
  selectPath,
  stringifyJson,
  toPlain,
  type Value,
  type ValueMap,
} from '../../template/index.js';
import { Refusal } from '../model/errors.js';
import { MAX_NESTING } from '../model/limits.js';

/** The member of `resource_data` that carries, as JSON, the data of a type that has no `adopt`. */
export const OWN_DATA = 'convect_data';
/** The member of an instance's data that keeps Heat's `resource_data`, for the way back. */
export const HEAT_DATA = '(inherited)';

/** A stack, a resource, or a resource that is a nested stack. */
export interface AbandonEntry extends Inheritance {
  readonly id: string | undefined;
  readonly name: string | undefined;
  readonly type: string | undefined;
  readonly action: string | undefined;
  readonly status: string | undefined;
  readonly resources: ReadonlyMap<string, AbandonEntry> | undefined;
}

export interface AbandonDocument extends AbandonEntry {
  readonly resources: ReadonlyMap<string, AbandonEntry>;
  readonly template: ValueMap;
  readonly environment: ValueMap;
  readonly files: ReadonlyMap<string, string>;
  /** Only in Convect's documents: the template's own name, and what each name in each file means. */
  readonly templateName: string | undefined;
  readonly links: ReadonlyMap<string, ReadonlyMap<string, string>>;
  readonly projectId: string | undefined;
  readonly tags: readonly string[];
}

const FILE = 'the adopt data';
const fault = (what: string): Refusal => new Refusal('invalid', `Invalid adopt data: ${what}`);
const asText = (value: Value): string => (typeof value === 'string' ? value : stringifyJson(value));

function mapAt(holder: ValueMap, key: string, above = ''): ValueMap {
  const value = holder.get(key) ?? new Map();
  if (!isMap(value)) throw fault(`"${above}${key}" must be a map.`);
  return value;
}

function textAt(holder: ValueMap, key: string, above = ''): string | undefined {
  const value = holder.get(key) ?? undefined;
  if (typeof value === 'object' || typeof value === 'boolean') throw fault(`"${above}${key}" must be text.`);
  return value?.toString() || undefined;
}

const textsIn = (map: ValueMap): Map<string, string> =>
  new Map([...map].flatMap(([key, value]) => (value === null ? [] : [[key, asText(value)] as const])));

function resourcesIn(stack: ValueMap, above: string, depth: number): Map<string, AbandonEntry> {
  if (depth > MAX_NESTING) throw fault(`its stacks are nested deeper than the limit of ${MAX_NESTING}.`);
  const listed = mapAt(stack, 'resources', above);
  // A scaling group's template lists its members by age.
  const written = mapAt(stack, 'template', above).get('resources');
  const names = new Set([...(isMap(written) ? written.keys() : []), ...listed.keys()]);
  const inner = `${above}resources.`;
  return new Map(
    [...names]
      .filter((name) => listed.has(name))
      .map((name) => [name, entryOf(mapAt(listed, name, inner), `${inner}${name}.`, depth + 1)]),
  );
}

function entryOf(entry: ValueMap, above: string, depth: number): AbandonEntry {
  const resources = entry.has('resources') ? resourcesIn(entry, above, depth) : undefined;
  return {
    id: textAt(entry, 'id', above) ?? textAt(entry, 'resource_id', above),
    name: textAt(entry, 'name', above),
    type: textAt(entry, 'type', above),
    action: textAt(entry, 'action', above),
    status: textAt(entry, 'status', above),
    data: Object.fromEntries(textsIn(mapAt(entry, 'resource_data', above))),
    metadata: toPlain(mapAt(entry, 'metadata', above)) as AbandonEntry['metadata'],
    attributes: toPlain(mapAt(entry, 'attributes', above)) as AbandonEntry['attributes'],
    members: [...(resources?.keys() ?? [])],
    resources,
  };
}

/** Heat fetches a `TemplateURL` itself, so only the nested stack's own entry has that template. */
function* fetchedTemplates(stack: Value): Generator<[url: string, text: string]> {
  const entries = selectPath(stack, ['resources']);
  for (const [name, entry] of isMap(entries) ? entries : []) {
    const at = (section: string, member: string): Value | undefined =>
      selectPath(stack, ['template', section, name, member, 'TemplateURL']);
    const [url, template] = [
      at('resources', 'properties') ?? at('Resources', 'Properties'),
      selectPath(entry, ['template']),
    ];
    if (typeof url === 'string' && template) yield [url, stringifyJson(template)];
    yield* fetchedTemplates(entry);
  }
}

/** A single resource of Heat's, as the nested stack that Convect makes of its type. */
export async function unfolded(
  given: AbandonEntry,
  { principal, rest }: Counterpart,
  cloud: Cloud,
): Promise<AbandonEntry> {
  const more = await rest?.(cloud, given.id ?? '');
  const ids = Object.entries({ ...more?.ids, ...(principal && { [principal]: given.id }) });
  const resources = new Map(ids.map(([name, id]) => [name, { ...given, id, type: undefined }]));
  return { ...given, id: undefined, name: more?.stackName, resources, members: [...resources.keys()] };
}

function parsed(text: string): Value {
  const problems: Problem[] = [];
  const document = parseDocument(text, FILE, (problem) => problems.push(problem));
  if (document !== undefined) return document;
  // The line itself is not shown, since it may hold a secret.
  const [first] = locate(problems, new Map([[FILE, text]]));
  throw fault(`line ${first?.line}: ${first?.message}`);
}

/** `given` is JSON or YAML text, or what that parses to. */
export function readAbandonDocument(given: Value): AbandonDocument {
  const document = typeof given === 'string' ? parsed(given) : given;
  if (!isMap(document)) throw fault('it must be a map, as "abandon" writes it.');
  const missing = ['template', 'resources'].find((key) => !document.has(key));
  if (missing) throw fault(`it has no "${missing}".`);
  const tags = document.get('tags') ?? [];
  if (!Array.isArray(tags) || tags.some((tag) => typeof tag !== 'string' || tag.includes(',')))
    throw fault('"tags" must be a list of texts without commas.');
  const links = mapAt(document, 'links');
  return {
    ...(entryOf(document, '', 0) as AbandonEntry & Pick<AbandonDocument, 'resources'>),
    template: mapAt(document, 'template'),
    environment: mapAt(document, 'environment'),
    files: new Map([...fetchedTemplates(document), ...textsIn(mapAt(document, 'files'))]),
    templateName: textAt(document, 'template_name'),
    links: new Map(Array.from(links.keys(), (file) => [file, textsIn(mapAt(links, file, 'links.'))])),
    projectId: textAt(document, 'project_id'),
    tags: tags as string[],
  };
}
