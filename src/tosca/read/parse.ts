// TOSCA is YAML 1.2, where HOT is 1.1: `=`, `on` and `22:22` are text here.
import * as yaml from 'js-yaml';
import { limits, type Place, type Report } from '../../template/index.js';
import { type Data, Decimal } from './data.js';
import { ToscaError } from './doc.js';

/**
 * With aliases expanded.
 * @limit TOSCA: Values in a file
 */
const MAX_MEMBERS = 1_000_000;
const NUMBER = /^([-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+)$/;

const { types } = yaml as unknown as { types: Record<'null' | 'bool' | 'merge', yaml.Type> };
const number = new yaml.Type('tag:yaml.org,2002:float', {
  kind: 'scalar',
  resolve: (text) => NUMBER.test(text),
  construct: (text) => (/^(0|-?[1-9]\d{0,14})$/.test(text) ? Number(text) : new Decimal(text)),
});
const schema = yaml.FAILSAFE_SCHEMA.extend({ implicit: [types.null, types.bool, number, types.merge] });

/** With `warn`, a key that is given twice is only a doubt, and its last value counts. */
export function parseData(text: string, file: string, warn?: Report): Data {
  const placeOf = ({ line = 0, column = 0 } = {}): Place => ({
    file,
    path: [],
    position: { line: line + 1, column: column + 1 },
  });
  const refuse = (reason: string, mark?: yaml.Mark): never => {
    throw new ToscaError([
      { ...placeOf(mark), severity: 'error', code: 'syntax', message: `Cannot parse the file: ${reason}` },
    ]);
  };
  let members = 0;
  function convert(plain: unknown, depth: number): Data {
    if (++members > MAX_MEMBERS) refuse(`it passes the limit of ${MAX_MEMBERS} values, with its aliases expanded`);
    if (depth > limits.nesting) refuse(`nesting passes the limit of ${limits.nesting} levels`);
    if (typeof plain !== 'object' || plain === null || plain instanceof Decimal) return (plain ?? null) as Data;
    if (Array.isArray(plain)) return plain.map((item) => convert(item, depth + 1));
    return new Map(Object.entries(plain).map(([key, member]) => [key, convert(member, depth + 1)]));
  }
  function read(json: boolean): Data {
    try {
      return convert(yaml.load(text, { schema, json }), 0);
    } catch (error) {
      if (!(error instanceof yaml.YAMLException)) throw error;
      if (!warn || error.reason !== 'duplicated mapping key') return refuse(error.reason, error.mark);
      warn({
        ...placeOf(error.mark),
        severity: 'warning',
        message: 'This key is given twice, and only its last value counts',
      });
      return read(true);
    }
  }
  return read(false);
}
