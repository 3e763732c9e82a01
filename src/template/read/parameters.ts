// The definitions of parameters, in both styles.
import type { Constraint } from '../constraints/constraint.js';
import { compilePattern } from '../constraints/pattern.js';
import { within } from '../diagnostics/diagnostic.js';
import { quote } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import type { Version } from '../expressions/versions.js';
import type { ParameterDefinition, ParameterType } from '../model.js';
import { checkDefault } from '../schema/parameters.js';
import { isTruthy, pythonText } from '../values/python.js';
import { magnitude, type Numeric, toNumber } from '../values/python-number.js';
import { Float } from '../values/value.js';
import { Fields } from './fields.js';

const CFN_TYPES = new Map<string, ParameterType>([
  ['String', 'string'],
  ['Number', 'number'],
  ['CommaDelimitedList', 'comma_delimited_list'],
  ['Json', 'json'],
  ['Boolean', 'boolean'],
]);
const HOT_TYPES = new Map<string, ParameterType>(Array.from(CFN_TYPES.values(), (type) => [type, type]));
const HOT_KEYS = ['type', 'label', 'description', 'default', 'hidden', 'immutable', 'constraints', 'schema'];
const CFN_CONSTRAINT_KEYS = ['AllowedValues', 'AllowedPattern', 'MinLength', 'MaxLength', 'MinValue', 'MaxValue'];
const CFN_KEYS = ['Type', 'Label', 'Description', 'Default', 'NoEcho', 'ConstraintDescription', ...CFN_CONSTRAINT_KEYS];
const HOT_CONSTRAINTS = ['modulo', 'range', 'length', 'allowed_values', 'allowed_pattern', 'custom_constraint'];
const TAGS_SINCE = '2018-03-02';
const MODULO_SINCE = '2017-02-24';
const PSEUDO_PARAMETERS = ['OS::stack_id', 'OS::project_id'];

const SUITED_TYPES: Record<Constraint['kind'], readonly ParameterType[]> = {
  range: ['number'],
  modulo: ['number'],
  length: ['string', 'comma_delimited_list', 'json'],
  allowed_pattern: ['string'],
  allowed_values: ['string', 'number', 'boolean', 'comma_delimited_list'],
  custom: ['string', 'number', 'boolean', 'comma_delimited_list'],
};

function readNumber(fields: Fields, key: string): Numeric | undefined {
  const value = fields.members.get(key) ?? null;
  return value === null ? undefined : (toNumber(value) ?? fields.wrongKind(key, 'a number'));
}

function readBounds(kind: 'range' | 'length', fields: Fields, low: string, high: string): Constraint | undefined {
  const [min, max] = [readNumber(fields, low), readNumber(fields, high)];
  if (min === undefined && max === undefined) return fields.error([], `A ${kind} needs "${low}" or "${high}"`);
  if (kind === 'length' && (min instanceof Float || max instanceof Float)) {
    return fields.error([], 'The bounds of a length must be integers');
  }
  return { kind, min, max };
}

function readModulo(fields: Fields): Constraint | undefined {
  fields.allow(['step', 'offset'], 'key');
  const [step, offset] = [readNumber(fields, 'step'), readNumber(fields, 'offset')];
  if (step === undefined || offset === undefined) return fields.error([], 'A modulo needs "step" and "offset"');
  const [size, start] = [Number(magnitude(step)), Number(magnitude(offset))];
  if (!Number.isInteger(size) || !Number.isInteger(start)) return fields.error([], 'Step and offset must be integers');
  if (Math.abs(start) >= Math.abs(size) || size * start < 0) {
    return fields.error([], 'The offset must be nearer to zero than the step, and of the same sign');
  }
  return { kind: 'modulo', step, offset };
}

function readAllowedValues(fields: Fields, key: string): Constraint | undefined {
  const values = fields.members.get(key);
  return Array.isArray(values) ? { kind: 'allowed_values', values } : fields.wrongKind(key, 'a list');
}

function readPattern(fields: Fields, key: string): Constraint | undefined {
  const pattern = fields.string(key);
  if (pattern === undefined) return undefined;
  try {
    compilePattern(pattern);
    return { kind: 'allowed_pattern', pattern };
  } catch (error) {
    return fields.error([key], `Invalid pattern: ${(error as Error).message}`);
  }
}

function readHotConstraint(fields: Fields, version: Version): Constraint | undefined {
  fields.allow([...HOT_CONSTRAINTS, 'description'], 'constraint');
  const [kind, ...others] = HOT_CONSTRAINTS.filter((key) => fields.members.has(key));
  for (const other of others) {
    const message = `"${other}" is ignored beside "${kind}"`;
    const suggestion = 'Make each constraint an item of its own.';
    fields.report({ ...within(fields.place, other), atKey: true, severity: 'warning', message, suggestion });
  }
  if (kind === undefined) return fields.error([], `A constraint needs one of ${HOT_CONSTRAINTS.join(', ')}`);
  if (kind === 'allowed_values') return readAllowedValues(fields, kind);
  if (kind === 'allowed_pattern') return readPattern(fields, kind);
  if (kind === 'range' || kind === 'length') {
    const bounds = fields.section(kind);
    bounds.allow(['min', 'max'], 'key');
    return readBounds(kind, bounds, 'min', 'max');
  }
  if (kind === 'modulo') {
    if (version.date >= MODULO_SINCE) return readModulo(fields.section(kind));
    return fields.keyError(kind, `modulo needs version ${MODULO_SINCE} or later`);
  }
  const name = fields.string(kind);
  return name === undefined ? undefined : { kind: 'custom', name };
}

/** The constraint with its description, if it suits the type. */
function settle(constraint: Constraint | undefined, type: ParameterType, fields: Fields, key: string): Constraint[] {
  if (!constraint) return [];
  if (SUITED_TYPES[constraint.kind].includes(type)) return [{ ...constraint, description: fields.prose(key) }];
  fields.error([], `A ${type} parameter cannot have a constraint of the kind ${constraint.kind}`);
  return [];
}

function hotConstraints(fields: Fields, type: ParameterType, version: Version): Constraint[] {
  return (fields.list('constraints') ?? []).flatMap((item, index) => {
    const entry = Fields.of(item, within(fields.place, 'constraints', index), 'A constraint', fields.report);
    return entry ? settle(readHotConstraint(entry, version), type, entry, 'description') : [];
  });
}

function cfnConstraints(fields: Fields, type: ParameterType): Constraint[] {
  const has = (...keys: string[]): boolean => keys.some((key) => fields.members.has(key));
  return [
    has('MinValue', 'MaxValue') ? readBounds('range', fields, 'MinValue', 'MaxValue') : undefined,
    has('MinLength', 'MaxLength') ? readBounds('length', fields, 'MinLength', 'MaxLength') : undefined,
    has('AllowedValues') ? readAllowedValues(fields, 'AllowedValues') : undefined,
    readPattern(fields, 'AllowedPattern'),
  ].flatMap((constraint) => settle(constraint, type, fields, 'ConstraintDescription'));
}

function readType(fields: Fields, key: string, types: ReadonlyMap<string, ParameterType>): ParameterType | undefined {
  const name = fields.require(key, 'A parameter') ? fields.string(key) : undefined;
  if (name === undefined) return undefined;
  const suggestion = (): string => suggest(name, types.keys()) ?? `Use one of ${[...types.keys()].join(', ')}.`;
  return types.get(name) ?? fields.error([key], `Unknown parameter type ${quote(name)}`, suggestion());
}

function readHotParameter(name: string, fields: Fields, version: Version): ParameterDefinition {
  fields.allow(
    version.date < TAGS_SINCE ? HOT_KEYS : [...HOT_KEYS, 'tags'],
    'parameter key',
    new Map([['tags', TAGS_SINCE]]),
  );
  const type = readType(fields, 'type', HOT_TYPES);
  return {
    name,
    type: type ?? 'string',
    label: fields.prose('label'),
    description: fields.prose('description'),
    default: fields.members.get('default') ?? undefined,
    hidden: isTruthy(fields.members.get('hidden') ?? false),
    immutable: isTruthy(fields.members.get('immutable') ?? false),
    tags: (fields.list('tags') ?? []).map(pythonText),
    constraints: type ? hotConstraints(fields, type, version) : [],
    place: fields.place,
  };
}

function readCfnParameter(name: string, fields: Fields): ParameterDefinition {
  fields.allow(CFN_KEYS, 'parameter key');
  const type = readType(fields, 'Type', CFN_TYPES);
  return {
    name,
    type: type ?? 'string',
    label: fields.prose('Label'),
    description: fields.prose('Description'),
    default: fields.members.get('Default') ?? undefined,
    hidden: fields.prose('NoEcho')?.toLowerCase() === 'true',
    immutable: false,
    tags: [],
    constraints: type ? cfnConstraints(fields, type) : [],
    place: fields.place,
  };
}

export function readParameters(section: Fields, version: Version): Map<string, ParameterDefinition> {
  return section.readEach('A parameter', (name, fields) => {
    const isHot = version.format === 'hot';
    const definition = isHot ? readHotParameter(name, fields, version) : readCfnParameter(name, fields);
    checkDefault(definition, version.format, section.report);
    return definition;
  });
}

export function checkParameterGroups(top: Fields, declared: Fields): void {
  if (!isTruthy(top.members.get('parameter_groups') ?? null)) return;
  const grouped = new Set<string>();
  for (const [index, item] of (top.list('parameter_groups') ?? []).entries()) {
    const group = Fields.of(item, within(top.place, 'parameter_groups', index), 'A parameter group', top.report);
    if (!group) continue;
    if ((group.members.get('parameters') ?? null) === null) group.error([], 'A parameter group needs "parameters"');
    for (const [position, name] of (group.list('parameters') ?? []).map(pythonText).entries()) {
      const path = ['parameters', position];
      if (!declared.members.has(name) && !PSEUDO_PARAMETERS.includes(name)) {
        group.error(path, `Unknown parameter ${quote(name)}`, suggest(name, declared.members.keys()));
      } else if (grouped.has(name)) group.error(path, `The parameter ${quote(name)} is already in a group`);
      grouped.add(name);
    }
  }
}
