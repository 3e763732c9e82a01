import type { Place, Report } from '../diagnostics/diagnostic.js';
import { errorAt } from '../diagnostics/fault.js';
import { Lines, withoutByteOrderMark } from '../diagnostics/lines.js';
import { limits } from '../limits.js';
import { JsonSyntaxError, parseJson } from '../values/json.js';
import type { Value } from '../values/value.js';
import { duplicateKey, parseYaml, YamlError } from './yaml.js';

type Doubt = [offset: number, message: string, suggestion: string];

/** A file full of one slip would otherwise bury its errors. */
const MAX_DOUBTS = 100;

function parse(text: string): { value: Value; doubts: Doubt[] } {
  const doubts: Doubt[] = [];
  try {
    return { value: parseJson(text, (key, offset) => doubts.push([offset, ...duplicateKey(key)])), doubts };
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    doubts.length = 0;
    return { value: parseYaml(text, { warn: (...doubt) => doubts.push(doubt) }).value, doubts };
  }
}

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
    for (const [offset, message, suggestion] of doubts.slice(0, MAX_DOUBTS)) {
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
