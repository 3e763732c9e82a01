// Values to YAML text that reads back the same, here and in Heat.
import { unicodeEscape } from './json-text.js';
import { floatText } from './python-number.js';
import { Float, isMap, UNKNOWN, unwrap, type Value } from './value.js';
import { plainScalar } from './yaml-scalar.js';

const PLAIN = /^[A-Za-z_/$][\w ./@$%()+=,:'-]*$/;
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
const BLOCK = /^\S[\n\t\u0020-\u007e\u00a0-\u2027]*$/;
/** YAML allows a longer key only after a question mark. */
const MAX_SIMPLE_KEY = 1000;

function stringText(text: string): string {
  const isPlain = PLAIN.test(text) && !/: |[: ]$|^NaN$|^Infinity$/.test(text) && plainScalar(text) === text;
  return isPlain ? text : JSON.stringify(text).replace(UNPRINTABLE, unicodeEscape);
}

function blockText(text: string, indent: string): string | undefined {
  if (!text.includes('\n') || !BLOCK.test(text) || !/^[!-~]/.test(text) || !/\S\n?$/.test(text)) return undefined;
  const lines = text.trimEnd().split('\n');
  return `|${text.endsWith('\n') ? '' : '-'}\n${lines.map((line) => line && indent + line).join('\n')}`;
}

function yamlFloatText(value: number): string {
  return floatText(value)
    .replace(/inf|nan/, '.$&')
    .replace(/^(-?\d)e/, '$1.0e');
}

function isFilled(marked: Value): boolean {
  const value = unwrap(marked);
  return Array.isArray(value) ? value.length > 0 : isMap(value) && value.size > 0;
}

function write(marked: Value, indent: string): string {
  const value = unwrap(marked);
  const inner = `${indent}  `;
  if (typeof value === 'string') return (indent && blockText(value, indent)) || stringText(value);
  if (value === UNKNOWN) return 'null';
  if (value instanceof Float) return yamlFloatText(value.value);
  if (Array.isArray(value)) return value.map((item) => `- ${write(item, inner)}`).join(`\n${indent}`) || '[]';
  if (!isMap(value)) return String(value);
  const lines = Array.from(value, ([name, member]) => {
    const key = stringText(name);
    const lead = key.length > MAX_SIMPLE_KEY ? `? ${key}\n${indent}` : key;
    return `${lead}:${isFilled(member) ? `\n${inner}` : ' '}${write(member, inner)}`;
  });
  return lines.join(`\n${indent}`) || '{}';
}

/** Secrets are revealed, and UNKNOWN becomes null. */
export const dumpYaml = (value: Value): string => `${write(value, '')}\n`;
