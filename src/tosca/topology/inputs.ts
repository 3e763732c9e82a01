// The values of a topology's inputs.
import { suggest } from '../../template/index.js';
import { type Data, Late, lateIn, textOf } from '../read/data.js';
import { type Doc, ToscaError } from '../read/doc.js';
import { parseData } from '../read/parse.js';
import type { Context } from './context.js';
import type { Scope } from './entities.js';
import { memberOf } from './members.js';
import { conform, isRequired, presetIn, shapeOf } from './schema.js';

/** The command line gives only text, which for a list or a map is YAML. */
function givenValue(name: string, definition: Doc, { world }: Scope): Data | undefined {
  const given = world.given.get(name);
  const { primitive, type } = shapeOf([definition], world.types);
  const isStructured = primitive ? ['list', 'map', 'range'].includes(primitive) : type !== undefined;
  if (typeof given !== 'string' || !isStructured) return given;
  try {
    return parseData(given, name);
  } catch (error) {
    if (!(error instanceof ToscaError)) throw error;
    return definition.fail(`The value of "${name}" is neither JSON nor YAML`);
  }
}

/** The property of the substituted node that feeds an input. */
function fromOuter(name: string, context: Context): Data | undefined {
  const { outer, mappings } = context.scope;
  const mapping = mappings
    .get('properties')
    .entries()
    .find(([, input]) => input.short('mapping').several()[0]?.value === name);
  return outer && memberOf(outer, 'properties', mapping?.[0] ?? name, context);
}

const isWithheld = (name: string, { outer, world }: Scope): boolean =>
  !outer && world.withheld.includes(name) && !world.given.has(name);

/** Whether an input may have no value, in which case it becomes no parameter. */
export const isOptional = (name: string, scope: Scope): boolean =>
  !isRequired([scope.doc.get('inputs').get(name)]) && !isWithheld(name, scope);

/** An input's given value, else its default, else null. */
export function knownInput(name: string, context: Context): Data {
  const { scope } = context;
  const definition = scope.doc.get('inputs').get(name);
  if (isWithheld(name, scope)) return null;
  const preset = presetIn([definition]);
  const given = scope.outer ? fromOuter(name, context) : givenValue(name, definition, scope);
  return conform(given ?? (preset ? context.evaluate(preset, context) : null), [definition], definition, context);
}

export function inputValue(name: string, doc: Doc, context: Context): Data {
  const { scope, inputs } = context;
  const declared = scope.doc.get('inputs');
  const definition = declared.get(name);
  if (definition.value === undefined) {
    const names = declared.entries().map(([each]) => each);
    doc.fail(`There is no input "${name}"`, suggest(name, names));
  }
  const value = knownInput(name, context);
  if (value === null && isOptional(name, scope)) return null;
  if (scope.outer) return value ?? definition.fail(`"${scope.outer.name}" gives the input "${name}" no value`);
  if (lateIn(value)) return value;
  if (value === null || inputs === 'late') return new Late({ get_param: name }, name);
  if (inputs === 'fixed') scope.world.fixedInputs.add(name);
  return value;
}

/** The value that the user gave for one of Convect's own switches, if any. */
export function switchValue({ world }: Scope, name: string, description: string, doc: Doc): string | undefined {
  const given = world.given.get(name);
  if (given === undefined || given === null) return undefined;
  world.switches.set(name, { value: textOf(given), description, doc });
  return textOf(given);
}

export function switchFlag(scope: Scope, name: string, description: string, doc: Doc): boolean | undefined {
  const value = switchValue(scope, name, description, doc);
  if (value !== undefined && !/^(true|false)$/i.test(value)) doc.fail(`The value of "${name}" must be true or false`);
  return value === undefined ? undefined : value.toLowerCase() === 'true';
}
