// TypeScript as text.
import { unicodeEscape } from '../../template/values/json-text.js';

/** A list in brackets, which is broken over lines if it is long. With `hugs`, only one item, its first map, is. */
export interface Group {
  readonly open: string;
  readonly items: readonly Code[];
  readonly close: string;
  readonly hugs?: boolean;
}
export type Code = string | Group;

const WIDTH = 110;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\p{Cs}\u2028\u2029\ufeff\u202a-\u202e\u2066-\u2069]/gu;

export const quoted = (text: string): string =>
  `'${text.replace(/['\\]/g, '\\$&').replace(UNPRINTABLE, unicodeEscape).replaceAll('\n', '\\n')}'`;

/** For the inside of a template literal. */
export const escaped = (text: string): string =>
  text.replace(/[`\\]|\$(?=\{)/g, '\\$&').replace(UNPRINTABLE, unicodeEscape);

export const keyOf = (key: string): string => (IDENTIFIER.test(key) ? key : quoted(key));
export const memberOf = (key: string): string => (IDENTIFIER.test(key) ? `.${key}` : `[${quoted(key)}]`);

export const prefixed = (prefix: string, code: Code): Code =>
  typeof code === 'string' ? prefix + code : { ...code, open: prefix + code.open };
export const callOf = (callee: string, items: readonly Code[]): Code => ({
  open: `${callee}(`,
  items,
  close: ')',
  hugs: true,
});
export const listOf = (items: readonly Code[]): Code => ({ open: '[', items, close: ']' });
export const objectOf = (members: readonly (readonly [string, Code])[]): Code => ({
  open: '{',
  items: members.map(([key, code]) =>
    code === keyOf(key) && IDENTIFIER.test(key) && !RESERVED.has(key) ? key : prefixed(`${keyOf(key)}: `, code),
  ),
  close: '}',
});

const RESERVED = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export extends false
  finally for function if implements import in instanceof interface let new null package private protected public
  return static super switch this throw true try typeof undefined var void while with yield`.split(/\s+/),
);

/** A name in camel case that is not yet `taken`, and then is. `kind` tells apart things of one name. */
export function identifierFor(name: string, kind: string, taken: Set<string>): string {
  const words = (name.match(/[A-Za-z0-9]+/g) ?? []).map((word) => (/[a-z]/.test(word) ? word : word.toLowerCase()));
  const joined = words.map((word) => word.replace(/^./, (first) => first.toUpperCase())).join('');
  const base = (/^[A-Z]/.test(joined) ? joined : kind + joined).replace(/^./, (first) => first.toLowerCase());
  let identifier = taken.has(base) || RESERVED.has(base) ? base + kind : base;
  if (taken.has(identifier)) identifier += `_${taken.size}`;
  taken.add(identifier);
  return identifier;
}

function flat(code: Code): string {
  if (typeof code === 'string') return code;
  const pad = code.close === '}' && code.items.length > 0 ? ' ' : '';
  return code.open + pad + code.items.map(flat).join(', ') + pad + code.close;
}

export function print(code: Code, indent = '', mustBreak = false): string {
  const line = flat(code);
  const fits = !mustBreak && indent.length + line.length <= WIDTH && !line.includes('\n');
  if (typeof code === 'string' || code.items.length === 0 || fits) return line;
  const { open, items, close, hugs } = code;
  const hugged = hugs ? items.findIndex((item) => typeof item !== 'string' && !item.hugs && item.items.length > 0) : -1;
  if (hugged >= 0) return open + items.map((item, index) => print(item, indent, index === hugged)).join(', ') + close;
  return `${open}\n${items.map((item) => `${indent}  ${print(item, `${indent}  `)},\n`).join('')}${indent}${close}`;
}

export const commentOf = (text: string): string => {
  const line = text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replaceAll('*/', '*\\/')
    .trim();
  return line && `/** ${line} */ `;
};
