// Stand-ins take the place of types in a test.
import { fileURLToPath } from 'node:url';
import { isProgram } from '../loader/input.js';
import { type Attribute, defineResource, type Plugin, prop, type ResourceType } from '../plugin/index.js';
import { loadInput, type StackInput } from '../runtime/index.js';
import { isMap, isTemplateName, type Json, type Props, parseDocument, type Value } from '../template/index.js';

/** A resource that makes nothing. It takes any property, and an attribute that is not listed is null. */
export interface FakeType {
  /** What a reference to it gives. */
  readonly id?: string;
  readonly attributes?: Readonly<Record<string, Json>>;
  /** Its create fails for this reason. */
  readonly fails?: string;
}

/** A string is the name of another type, or the path of a template or a program. */
export type StandIn = string | URL | FakeType;

const ENVIRONMENT = '(stand-ins)';

export const isFileStandIn = (name: string): boolean => isTemplateName(name) || isProgram(name);

function collectKeys(value: Value, keys: Set<string>): void {
  if (isMap(value)) for (const key of value.keys()) keys.add(key);
  if (isMap(value) || Array.isArray(value)) for (const member of value.values()) collectKeys(member, keys);
}

/** An `open` type would ignore its properties. So that plans show them, every key in the files is declared as one. */
function anyProperties(inputs: readonly StackInput[]): Props {
  const keys = new Set<string>();
  for (const text of new Set(inputs.flatMap(({ files }) => Object.values(files))))
    collectKeys(parseDocument(text, '', () => {}) ?? null, keys);
  return Object.fromEntries(Array.from(keys, (key) => [key, prop.any('').updatable()]));
}

function fakeType(type: string, properties: Props, { id, attributes = {}, fails }: FakeType): ResourceType {
  const fixed = (value: Json): Attribute<unknown> => ({ compute: () => value, inPlan: true });
  return defineResource({
    type,
    description: 'Stands in for another type.',
    local: true,
    properties,
    attributes: Object.fromEntries(Object.entries(attributes).map(([name, value]) => [name, fixed(value)])),
    otherAttribute: () => fixed(null),
    async create({ record, marker }) {
      if (fails !== undefined) throw new Error(fails);
      await record({ physicalId: id ?? marker });
    },
  });
}

export class StandIns {
  private readonly targets = new Map<string, string>();
  private readonly fakes = new Map<string, FakeType>();

  constructor(standIns: Readonly<Record<string, StandIn>> = {}) {
    for (const [type, standIn] of Object.entries(standIns)) {
      if (standIn instanceof URL) this.targets.set(type, fileURLToPath(standIn));
      else if (typeof standIn === 'string') this.targets.set(type, standIn);
      else {
        const name = `Convect::StandIn${this.fakes.size + 1}`;
        this.fakes.set(name, standIn);
        this.targets.set(type, name);
      }
    }
  }

  /** The fake types that these inputs need. */
  pluginFor(inputs: readonly StackInput[]): Plugin {
    const properties = this.fakes.size > 0 ? anyProperties(inputs) : {};
    return { types: Array.from(this.fakes, ([name, fake]) => fakeType(name, properties, fake)) };
  }

  /** Adds an environment, which wins over the others, and the templates that it names. */
  async addTo(input: StackInput): Promise<StackInput> {
    if (this.targets.size === 0) return input;
    const registry = new Map(this.targets);
    const [files, links] = [{ ...input.files }, { ...input.links }];
    for (const [type, target] of this.targets) {
      if (!isFileStandIn(target)) continue;
      const loaded = await loadInput(target);
      Object.assign(files, loaded.files);
      Object.assign(links, loaded.links);
      registry.set(type, loaded.template);
    }
    files[ENVIRONMENT] = JSON.stringify({ resource_registry: Object.fromEntries(registry) }, null, 2);
    return { ...input, files, links, environments: [...(input.environments ?? []), ENVIRONMENT] };
  }
}
