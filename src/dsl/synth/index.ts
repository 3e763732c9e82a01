// Runs a stack's body, and makes HOT of what it declares.
import { dirname, resolve } from 'node:path';
import { fromPlain, type Json, type Path, toPlain, type Value, type ValueMap } from '../../template/index.js';
import type { Declaration, ResourceDeclaration, Scope, Unit } from '../declarations.js';
import { newUnit, runIn } from '../scope.js';
import type { Constraint } from '../sections.js';
import { ProgramError, type Site } from '../site.js';
import type { Stack } from '../stack.js';
import { conditionOf, Lowering } from './lower.js';
import { HOT_VERSIONS, hotVersion, SINCE } from './version.js';

export interface MadeTemplate {
  /** What its parent calls it; absent for the stack's own. */
  readonly file?: string;
  readonly document: ValueMap;
  readonly sites: readonly { readonly path: Path; readonly site: Site | undefined }[];
}

export interface Synthesis {
  /** Where the paths in the templates start. */
  readonly folder: string;
  /** The stack's own comes first. */
  readonly templates: readonly [MadeTemplate, ...MadeTemplate[]];
}

const SECTIONS = ['parameters', 'conditions', 'resources', 'outputs'] as const;
const fileOf = ({ path }: Unit): string => `${path.join('.')}.nested.yaml`;
const unlessEmpty = (map: Value): Value | undefined => (map instanceof Map && map.size === 0 ? undefined : map);

function at<T>(site: Site | undefined, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new ProgramError((error as Error).message, site);
  }
}

function applyTransforms(unit: Unit): void {
  for (const { body, scope, nested } of unit.resources.values()) {
    if (nested) applyTransforms(nested);
    for (let around: Scope | undefined = scope; around && !nested; around = around.parent)
      for (const rule of around.transforms) rule(body);
  }
}

function lowerTest(lowering: Lowering, test: unknown): Value | undefined {
  if (test === undefined) return undefined;
  lowering.need(SINCE.conditions);
  return lowering.lower(test, 'test');
}

function lowerParameter(lowering: Lowering, body: Record<string, unknown>): Value {
  const lowered = lowering.lower(body, 'data');
  if (body.tags !== undefined) lowering.need(SINCE.tags);
  if ([body.constraints].flat().some((each) => (each as Constraint | undefined)?.modulo)) lowering.need(SINCE.modulo);
  return lowered;
}

function lowerResource(lowering: Lowering, declaration: ResourceDeclaration): Value {
  const { body, scope, nested } = declaration;
  const { depends_on, condition: _, description, provider, ...others } = body.options;
  const child = nested && lowering.children.get(nested);
  const named = scope.dependencies.concat(depends_on ?? []).flatMap((each) => lowering.dependency(each) ?? []);
  const before = [...new Set([...named, ...(child?.awaited ?? [])])];
  if (others.external_id !== undefined) lowering.need(SINCE.externalId);
  if (typeof others.deletion_policy === 'object') lowering.need(SINCE.computedPolicy);
  return fromPlain({
    ...Object.fromEntries(
      lowering.lower({ type: nested ? fileOf(nested) : body.type, provider, description }, 'data') as ValueMap,
    ),
    condition: lowerTest(lowering, conditionOf(declaration)),
    depends_on: before.length > 1 || (before.length > 0 && Array.isArray(depends_on)) ? before : before[0],
    properties: unlessEmpty(lowering.lower(body.properties)),
    ...Object.fromEntries(lowering.lower(others) as ValueMap),
  });
}

function section<D extends Declaration>(declared: Map<string, D>, lower: (declaration: D) => Value): ValueMap {
  return new Map(Array.from(declared, ([name, each]) => [name, at(each.site, () => lower(each))]));
}

type Sections = Record<(typeof SECTIONS)[number], ValueMap>;

/** Children go first, since they decide what their resources wait for. */
function lowerAll(lowering: Lowering, done: Map<Lowering, Sections>): Map<Lowering, Sections> {
  for (const child of lowering.children.values()) lowerAll(child, done);
  const { unit } = lowering;
  return done.set(lowering, {
    parameters: section(unit.parameters, ({ body }) => lowerParameter(lowering, body)),
    conditions: section(unit.conditions, ({ body }) => lowerTest(lowering, body) ?? lowering.lower(body)),
    resources: section(unit.resources, (declaration) => lowerResource(lowering, declaration)),
    outputs: section(unit.outputs, ({ body: { value, condition, ...others } }) => {
      const rest = fromPlain({ condition: lowerTest(lowering, condition), value: lowering.lower(value) });
      return new Map([...(lowering.lower(others, 'data') as ValueMap), ...(rest as ValueMap)]);
    }),
  });
}

function templateOf(lowering: Lowering, sections: Sections, { settings, site }: Stack): MadeTemplate {
  const { unit, parent, parameters, exports } = lowering;
  const { version, folder: _, ...heading } = settings;
  for (const [name, definition] of parameters) sections.parameters.set(name, definition);
  for (const { unit, imports } of lowering.children.values()) {
    const resource = sections.resources.get(unit.path.at(-1) ?? '') as ValueMap;
    if (imports.values.size > 0) resource.set('properties', imports.values);
  }
  for (const [name, value] of exports.values) sections.outputs.set(name, new Map([['value', value]]));
  const document: ValueMap = new Map([
    ['heat_template_version', version ?? lowering.needed],
    ...(parent ? [] : at(site, () => lowering.lower(heading, 'data') as ValueMap)),
    ...SECTIONS.filter((name) => sections[name].size > 0).map((name) => [name, sections[name]] as const),
  ]);
  const sites = SECTIONS.flatMap((name) =>
    Array.from(unit[name] as Map<string, Declaration>, ([key, { site }]) => ({ path: [name, key], site })),
  );
  const whole = parent?.unit.resources.get(unit.path.at(-1) ?? '')?.site ?? site;
  return { file: parent && fileOf(unit), document, sites: [{ path: [], site: whole }, ...sites] };
}

/** `program` is the file that exports the stack; by default the one that made it. */
export function synthesize(stack: Stack, program = stack.site?.file ?? '.'): Synthesis {
  const { version, folder: given = '.' } = stack.settings;
  const pinned = version === undefined ? undefined : hotVersion(version);
  if (version !== undefined && !pinned) {
    const known = HOT_VERSIONS.map(({ date }) => date).join(', ');
    throw new ProgramError(`Unknown version "${version}". Use one of ${known}.`, stack.site);
  }
  const root = newUnit();
  const empty = { prefix: '', rootPrefix: '', conditions: [], dependencies: [], components: new Map(), transforms: [] };
  runIn({ ...empty, root, unit: root }, stack.body);
  runIn(undefined, () => applyTransforms(root));
  for (const check of root.checks) check();

  const folder = resolve(dirname(program), given);
  const lowered = lowerAll(new Lowering(root, folder, pinned), new Map());
  const templates = Array.from(lowered, ([lowering, sections]) => templateOf(lowering, sections, stack));
  return { folder, templates: [templates.pop() as MadeTemplate, ...templates] };
}

/** A stack's HOT as plain data, for tests: its own template, and those of its nested components by file name. */
export function synth(stack: Stack): { template: Record<string, Json>; nested: Record<string, Json> } {
  const [root, ...nested] = synthesize(stack).templates;
  return {
    template: toPlain(root.document) as Record<string, Json>,
    nested: Object.fromEntries(nested.map(({ file, document }) => [file, toPlain(document)])),
  };
}
