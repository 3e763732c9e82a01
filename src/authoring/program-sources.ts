// Finds the places of declarations, and of their properties, in a program's text.
import { readFileSync, statSync } from 'node:fs';
import type { Site } from '../dsl/site.js';
import type { MadeTemplate } from '../dsl/synth/index.js';
import { resolveName } from '../loader/location.js';
import { isMap, type Origin, selectPath } from '../template/index.js';

type Position = Omit<Origin, 'path'>;

const KEY = /(?<=(?:^|[{,])\s*)['"]?([\w:-]+?)['"]?\s*(?::\s|[,}]|$)/g;
const indentOf = (line = ''): number => Math.max(line.search(/\S/), 0);

export class ProgramSources {
  private readonly files = new Map<string, string[]>();
  private readonly keys = new Map<string, Map<string, Position>>();

  private linesOf(file: string): string[] {
    const lines =
      this.files.get(file) ??
      (statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8').split(/\r\n?|\n/) : []);
    this.files.set(file, lines);
    return lines;
  }

  originOf({ file, line }: Site): Position {
    return { file: resolveName(file) ?? file, line, column: indentOf(this.linesOf(file)[line - 1]) + 1 };
  }

  /** The keys in the lines that are indented below a call's first. Of two with one name, the outer wins. */
  private keysBelow(site: Site): Map<string, Position> {
    const identity = `${site.line} ${site.file}`;
    const known = this.keys.get(identity);
    if (known) return known;
    const keys = new Map<string, Position>();
    const [lines, start] = [this.linesOf(site.file), this.originOf(site)];
    for (let line = site.line + 1; lines[line - 1] === '' || indentOf(lines[line - 1]) >= start.column; line++) {
      for (const { 1: key = '', index } of lines[line - 1]?.matchAll(KEY) ?? []) {
        if (index + 1 < (keys.get(key)?.column ?? Infinity)) keys.set(key, { ...start, line, column: index + 1 });
      }
    }
    this.keys.set(identity, keys);
    return keys;
  }

  originsOf({ document, sites }: MadeTemplate): Origin[] {
    return sites.flatMap(({ path, site }) => {
      if (!site) return [];
      const properties = path[0] === 'resources' ? selectPath(document, [...path, 'properties']) : undefined;
      const inner = [...(isMap(properties) ? properties.keys() : [])].flatMap((key) => {
        const position = this.keysBelow(site).get(key);
        return position ? { path: [...path, 'properties', key], ...position } : [];
      });
      return [{ path, ...this.originOf(site) }, ...inner];
    });
  }
}
