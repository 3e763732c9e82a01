// Writes the templates of a draft, and the document that adopts its resources under them.
import { isDeepStrictEqual } from 'node:util';
import { type Draft, leavesOf, Names, Parameter, parameterType, type Resource } from './draft.js';
import { inReadingOrder, type Layout, layOut, MustDissolve, Scope, type Unit } from './layout.js';
import { Call, groupOf, isConstant, UNLIKE, unify, type Variables, variablesFor } from './likeness.js';
import { Wiring } from './wiring.js';

export const ROOT_FILE = 'template.yaml';

type Values = Record<string, unknown>;

export interface Written {
  /** By file name, as plain data. */
  readonly templates: ReadonlyMap<string, object>;
  /** The `resources` of an abandon document. */
  readonly entries: object;
  /** The values of the hidden parameters, which no template holds. */
  readonly parameters: Values;
  readonly resources: readonly { readonly name: string; readonly type: string; readonly physical_id?: string }[];
}

interface Sections {
  readonly parameters: Values;
  readonly resources: Values;
  readonly outputs: Values;
}

const unlessEmpty = (name: string, section: object): object =>
  Object.keys(section).length > 0 ? { [name]: section } : {};

const templateOf = (description: string, { parameters, resources, outputs }: Sections): object =>
  JSON.parse(
    JSON.stringify({
      heat_template_version: '2018-08-31',
      description,
      ...unlessEmpty('parameters', parameters),
      resources,
      ...unlessEmpty('outputs', outputs),
    }),
  );

function entriesOf({ units }: Scope): object {
  const entry = (member: Resource | Scope): object =>
    member instanceof Scope ? { resources: entriesOf(member) } : { type: member.type, resource_id: member.physicalId };
  return Object.fromEntries(
    Array.from(units.values(), ({ name, kind, members }) => {
      const all = Object.fromEntries(Array.from(members, ([key, member]) => [key, entry(member)]));
      return [name, kind === 'single' ? all[''] : { resources: all }];
    }),
  );
}

/** Whether a parameter may stand at this path under `resources`. A group's definition must stay written out. */
const takesParameter = ([, section, ...rest]: readonly unknown[]): boolean =>
  section === 'properties' && (rest[0] === 'resource_def' ? rest.length > 2 : rest.length > 0);

class Writer {
  private readonly wiring: Wiring;
  private readonly properties = new Map<Resource, Values>();
  private readonly templates = new Map<string, object>();
  private readonly fileNames = new Names('template');

  constructor(
    private readonly layout: Layout,
    private readonly variables: Variables,
  ) {
    this.wiring = new Wiring(layout);
  }

  write(outputs: Draft['outputs']): Written {
    const { root, routes } = this.layout;
    // All references come first, since they give the templates their parameters and outputs.
    for (const [resource, route] of routes)
      this.properties.set(resource, this.wiring.write(resource.properties, route.at(-1)?.scope ?? root) as Values);
    const edge = this.wiring.edgeOf(root);
    for (const [name, value] of Object.entries(outputs)) edge.outputs[name] = { value: this.wiring.write(value, root) };
    const template = templateOf('Adopted from Terraform.', { ...edge, resources: this.resourcesOf(root) });
    return {
      templates: new Map([[ROOT_FILE, template], ...this.templates]),
      entries: entriesOf(root),
      parameters: edge.passed,
      resources: Array.from(routes, ([{ type, physicalId }, route]) => ({
        name: route.flatMap(({ unit, key }) => (key ? [unit.name, key] : unit.name)).join('/'),
        type,
        physical_id: physicalId,
      })),
    };
  }

  private resourcesOf(scope: Scope): Values {
    return Object.fromEntries(inReadingOrder(scope).map((unit) => [unit.name, this.definitionOf(unit)]));
  }

  private definitionOf(unit: Unit): object {
    const [first] = unit.members.values();
    const { type, all, ignored = [] } = first instanceof Scope ? this.modules(unit) : this.resources(unit);
    const keys = [...unit.members.keys()];
    const whole =
      unit.kind === 'single'
        ? { type, properties: all[0] ?? {} }
        : groupOf(type, new Map(keys.map((key, at) => [key, all[at] ?? {}])), unit.kind === 'counted', this.variables);
    return {
      type: whole.type,
      ...unlessEmpty('depends_on', Array.from(unit.dependsOn, ({ name }) => name).sort()),
      ...unlessEmpty('properties', whole.properties),
      ...(ignored.length > 0 && { lifecycle: { ignore: ignored } }),
    };
  }

  /** A group has one type, and no `lifecycle` for its members. */
  private resources({ kind, members, address = '' }: Unit): {
    type: string;
    all: Values[];
    ignored: readonly string[];
  } {
    const resources = [...members.values()] as Resource[];
    const { type, ignored } = resources[0] as Resource;
    if (kind !== 'single' && resources.some((each) => each.type !== type || each.ignored.length > 0))
      throw new MustDissolve([address]);
    return { type, ignored, all: resources.map((each) => this.properties.get(each) ?? {}) };
  }

  /** One template for all instances of a module. A value in which they differ becomes a parameter. */
  private modules({ name, members, address = '' }: Unit): { type: string; all: Values[]; ignored?: undefined } {
    const scopes = [...members.values()] as Scope[];
    const edges = scopes.map((scope) => this.wiring.edgeOf(scope));
    const all = edges.map(({ passed }) => ({ ...passed }));
    const parameters: Values = Object.assign({}, ...edges.map((edge) => edge.parameters));
    const names = new Names(...Object.keys(parameters));
    const lifted = new Map<string, string>();
    const resources = unify(
      scopes.map((scope) => this.resourcesOf(scope)),
      (values, path) => {
        const [type, other] = new Set(values.map(parameterType));
        if (other || !takesParameter(path) || !values.every(isConstant)) return UNLIKE;
        const wanted = `${path[0]}_${path.findLast((part) => typeof part === 'string')}`;
        const parameter = lifted.get(JSON.stringify(values)) ?? names.take(wanted);
        lifted.set(JSON.stringify(values), parameter);
        parameters[parameter] = { type };
        for (const [at, passed] of all.entries()) passed[parameter] = values[at];
        return new Call('get_param', parameter);
      },
    );
    const outputs: Values = Object.assign({}, ...edges.map((edge) => edge.outputs));
    const fits = (own: Values, merged: Values): boolean =>
      Object.entries(own).every(([key, each]) => isDeepStrictEqual(each, merged[key]));
    if (
      resources === UNLIKE ||
      !edges.every((edge) => fits(edge.outputs, outputs) && fits(edge.parameters, parameters))
    )
      throw new MustDissolve([address]);

    const template = templateOf(`Terraform's module ${name}.`, { parameters, resources: resources as Values, outputs });
    const twin = [...this.templates].find(([, each]) => isDeepStrictEqual(each, template));
    const file = twin?.[0] ?? `${this.fileNames.take(name)}.yaml`;
    this.templates.set(file, template);
    return { type: file, all };
  }
}

export function writeTemplates({ resources, outputs }: Draft): Written {
  const leaves = leavesOf(resources.map(({ properties }) => properties));
  const variables = variablesFor(
    leaves.map((leaf) => String(leaf instanceof Parameter ? leaf.value : leaf)).join('\n'),
  );
  const dissolved = new Set<string>();
  for (;;) {
    try {
      return new Writer(layOut(resources, dissolved), variables).write(outputs);
    } catch (error) {
      if (!(error instanceof MustDissolve) || error.addresses.every((address) => dissolved.has(address))) throw error;
      for (const address of error.addresses) dissolved.add(address);
    }
  }
}
