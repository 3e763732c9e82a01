// Reads what can be read of half-typed YAML, with the parser that `validate` uses.
import { parseYaml, YamlError, type YamlNode } from '../template/syntax/yaml.js';

const MAX_ATTEMPTS = 120;
const MAX_PARSED_CHARACTERS = 8_000_000;
/** The parser notices a slip on its own line or soon after, unless a bracket or a quote was left open. */
const NEAR_LINES = 3;
const OPEN_LINES = 4;

const TOKEN = /(?<!\S)#.*|(?<![^\s[{,:])(?:"(?:[^"\\\r\n]|\\.)*"?|'[^'\r\n]*'?)|[[\]{}]/g;

/** What would close the quote and the brackets that a text leaves open. */
export function closersOf(text: string): string {
  const brackets: string[] = [];
  let quote = '';
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const [first = ''] = token;
    if (first === '[' || first === '{') brackets.push(first === '[' ? ']' : '}');
    else if (first === ']' || first === '}') brackets.pop();
    else if (first !== '#' && index + token.length === text.length && !token.slice(1).endsWith(first)) quote = first;
  }
  return quote + brackets.reverse().join('');
}

export function attempt(text: string): YamlNode | YamlError {
  try {
    return parseYaml(text, { keepTree: true });
  } catch (error) {
    if (error instanceof YamlError) return error;
    throw error;
  }
}

const blank = (text: string): string => ' '.repeat(text.length);

/** The text with one suspect line, or only its value, blanked. Offsets stay as they are. */
function* mendings(text: string, offset: number, kept: string | undefined): Generator<string> {
  const lines = Array.from(text.matchAll(/[^\r\n]+/g))
    .filter(({ 0: line, index }) => index <= offset && /^\s*[^\s#]/.test(line) && !(kept && line.includes(kept)))
    .reverse();
  const open = lines.filter(([line]) => closersOf(line) !== '' && !/[[{]\s*$/.test(line)).slice(0, OPEN_LINES);
  for (const { 0: line, index } of new Set([...open, ...lines.slice(0, NEAR_LINES)])) {
    const key = /^[^:[{]*: /.exec(line)?.[0];
    for (const head of key ? [key, ''] : [''])
      yield text.slice(0, index) + head + blank(line.slice(head.length)) + text.slice(index + line.length);
  }
}

/** Passes over the lines that cannot be parsed, but never the one that holds `kept`. */
export function recover(source: string, kept?: string): YamlNode | undefined {
  let attempts = Math.min(MAX_ATTEMPTS, MAX_PARSED_CHARACTERS / source.length);
  let text = source;
  let result = attempt(text);
  while (result instanceof YamlError) {
    let best: { text: string; error: YamlError } | undefined;
    for (const mended of mendings(text, result.offset, kept)) {
      if (attempts-- < 0) return undefined;
      const next = attempt(mended);
      if (!(next instanceof YamlError)) return next;
      if (next.offset > (best?.error ?? result).offset) best = { text: mended, error: next };
    }
    if (!best) return undefined;
    ({ text, error: result } = best);
  }
  return result;
}
