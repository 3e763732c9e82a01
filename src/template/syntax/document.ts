import type { Place, Report } from '../diagnostics/diagnostic.js';
import { errorAt } from '../diagnostics/fault.js';
import { Lines, withoutByteOrderMark } from '../diagnostics/lines.js';
import { limits } from '../limits.js';
import { JsonSyntaxError, readJson } from '../values/json.js';
import type { Sliced } from '../values/sliced.js';
import type { Value } from '../values/value.js';
import { offloaded } from '../work/offload.js';
import { inSlices } from '../work/slices.js';
import { duplicateKey, parseYaml, YamlError } from './yaml.js';

type Doubt = [offset: number, message: string, suggestion: string];

/** A file full of one slip would otherwise bury its errors. */
const MAX_DOUBTS = 100;

/** The worst YAML of this length is read in about 30 ms. */
export const QUICK_YAML_LENGTH = 100_000;

/** It is a value, so that another thread can give it. */
type Reading = [value: Value, doubts: Doubt[], failure: [offset: number, message: string] | null];

export function readYaml(text: string): Reading {
  const doubts: Doubt[] = [];
  const warn = (...doubt: Doubt): unknown => doubts.length < MAX_DOUBTS && doubts.push(doubt);
  try {
    return [parseYaml(text, { warn }).value, doubts, null];
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    return [null, [], [error.offset, error.message]];
  }
}

function* read(text: string): Sliced<Reading | undefined> {
  const doubts: Doubt[] = [];
  const warn = (key: string, offset: number): unknown =>
    doubts.length < MAX_DOUBTS && doubts.push([offset, ...duplicateKey(key)]);
  try {
    return [yield* readJson(text, warn), doubts, null];
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    return text.length > QUICK_YAML_LENGTH ? undefined : readYaml(text);
  }
}

function parse(text: string): { value: Value; doubts: Doubt[] } {
  const [value, doubts, failure] = inSlices(text, () => read(text)) ?? readLongYaml(text);
  if (failure) throw new YamlError(failure[1], failure[0]);
  return { value, doubts };
}

/** A spent budget is thrown, not reported: it says nothing of the file, and callers keep what they learn of files. */
const readLongYaml = (text: string): Reading => offloaded('yaml', [text], () => readYaml(text), true) as Reading;

/** Reads JSON, or else YAML. An empty document is null; one that cannot be read is reported, and gives `undefined`. */
export function parseDocument(source: string, file: string, report: Report): Value | undefined {
  if (Buffer.byteLength(source) > limits.fileBytes) {
    const start = { file, path: [], position: { line: 1, column: 1 } };
    report(errorAt(start, `The file passes the limit of ${limits.fileBytes} bytes`));
    return undefined;
  }
  const text = withoutByteOrderMark(source);
  let lines: Lines | undefined;
  const placeAt = (offset: number): Place => {
    lines ??= new Lines(text);
    return { file, path: [], position: lines.positionOf(Math.min(offset, text.trimEnd().length)) };
  };
  try {
    const { value, doubts } = parse(text);
    for (const [offset, message, suggestion] of doubts) {
      report({ ...placeAt(offset), severity: 'warning', message, suggestion });
    }
    return value;
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const pasted = text.indexOf(':\u00a0');
    const hint =
      pasted < 0
        ? undefined
        : `Line ${placeAt(pasted).position?.line} has a no-break space after ":". Type a plain one.`;
    report({ ...errorAt(placeAt(error.offset), `Cannot parse the file: ${error.message}`, hint), code: 'syntax' });
    return undefined;
  }
}
