import { readIfPresent } from './disk.js';
import { Field } from './fields.js';

/**
 * As Python reads it: a comment takes a whole line, so a command may hold `#` and `;`, and an indented line continues
 * a value. Keys become lower case. Those before any section belong to `main`.
 */
export function parseIni(text: string, origin: string): Field {
  const sections: Record<string, Record<string, string>> = Object.create(null);
  let name = 'main';
  let last: { section: Record<string, string>; key: string; indent: number } | undefined;
  for (const [index, raw] of text.split('\n').entries()) {
    const line = raw.trim();
    if (!line || /^[#;]/.test(line)) continue;
    const indent = raw.length - raw.trimStart().length;
    const separator = line.search(/[=:]/);
    if (last && indent > last.indent) last.section[last.key] += `\n${line}`;
    else if (line.startsWith('[') && line.endsWith(']')) [name, last] = [line.slice(1, -1), undefined];
    else if (separator > 0) {
      const section = sections[name] ?? {};
      sections[name] = section;
      last = { section, key: line.slice(0, separator).trim().toLowerCase(), indent };
      section[last.key] = line.slice(separator + 1).trim();
    } else throw new Error(`${origin}:${index + 1} is neither a [section] nor a KEY=VALUE line.`);
  }
  return new Field(sections, origin);
}

/** A missing file is an empty one. */
export function readIni(path: string): Field {
  return parseIni(readIfPresent(path) ?? '', path);
}
