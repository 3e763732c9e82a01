// Values to YAML text that reads back the same, here and in Heat.
import { unicodeEscape } from '../values/json-text.js';
import { floatText } from '../values/python-number.js';
import { Float, isMap, UNKNOWN, unwrap, type Value } from '../values/value.js';
import { plainScalar } from './yaml-scalar.js';

const PLAIN = /^[A-Za-z_/$][\w ./@$%()+=,:'-]*$/;
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
const BLOCK = /^\S[\n\t\u0020-\u007e\u00a0-\u2027]*$/;
/** YAML allows a longer key only after a question mark. */
const MAX_SIMPLE_KEY = 1000;

const REFERENCE = /^get_(param|resource|attr|file)$/;

const quotedText = (text: string): string => JSON.stringify(text).replace(UNPRINTABLE, unicodeEscape);

function stringText(text: string): string {
  const isPlain = PLAIN.test(text) && !/: |[: ]$|^NaN$|^Infinity$/.test(text) && plainScalar(text) === text;
  return isPlain ? text : quotedText(text);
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

const isScalar = (value: unknown): boolean => typeof value === 'number' || typeof value === 'string';

/** Inside brackets, fewer characters may go unquoted. */
const flowText = (value: Value): string =>
  typeof value === 'string' && /[,:]/.test(value) ? quotedText(value) : write(value, '', false);

/** A simple reference on one line, as people write it. */
function referenceText(value: Value): string | undefined {
  const [[name, argument] = []] = isMap(value) && value.size === 1 ? value : [];
  if (!name || !REFERENCE.test(name) || argument === undefined || ![argument].flat().every(isScalar)) return undefined;
  return `{${name}: ${Array.isArray(argument) ? `[${argument.map(flowText).join(', ')}]` : flowText(argument)}}`;
}

function write(marked: Value, indent: string, isTemplate: boolean): string {
  const value = unwrap(marked);
  const inner = `${indent}  `;
  if (typeof value === 'string') return (indent && blockText(value, indent)) || stringText(value);
  if (value === UNKNOWN) return 'null';
  if (value instanceof Float) return yamlFloatText(value.value);
  if (Array.isArray(value))
    return value.map((item) => `- ${write(item, inner, isTemplate)}`).join(`\n${indent}`) || '[]';
  if (!isMap(value)) return String(value);
  const reference = isTemplate && referenceText(value);
  if (reference) return reference;
  const lines = Array.from(value, ([name, member]) => {
    const key = stringText(name);
    const lead = key.length > MAX_SIMPLE_KEY ? `? ${key}\n${indent}` : key;
    const isBelow = isFilled(member) && !(isTemplate && referenceText(member));
    return `${lead}:${isBelow ? `\n${inner}` : ' '}${write(member, inner, isTemplate)}`;
  });
  return lines.join(`${isTemplate && indent.length <= 2 ? '\n' : ''}\n${indent}`) || '{}';
}

/** Secrets are revealed, and UNKNOWN becomes null. */
export const dumpYaml = (value: Value): string => `${write(value, '', false)}\n`;

/** The same, for reading: with references on one line, and space between the sections and what they declare. */
export const dumpTemplate = (value: Value): string => `${write(value, '', true)}\n`;
