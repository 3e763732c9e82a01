// A HOT template as it is put together, and its text.
import { dumpYaml, type Path, type Place } from '../../template/index.js';
import { Late, toValue } from '../read/data.js';
import type { Doc } from '../read/doc.js';

export interface Entry {
  body: Record<string, unknown>;
  /** What it comes from, and where single properties do. */
  readonly doc: Doc;
  readonly parts?: Record<string, Doc | undefined>;
  comments?: readonly string[];
}

export interface Resource extends Entry {
  body: { type: string; provider?: string; depends_on?: string[]; properties: Record<string, unknown> };
  /** The server with which it is copied, if that is scaled. */
  readonly server?: object;
}

export const resource = (name: string): Late => new Late({ get_resource: name });
export const attribute = (name: string, ...path: unknown[]): Late => new Late({ get_attr: [name, ...path] });
export const parameter = (name: string): Late => new Late({ get_param: name });

const WIDTH = 110;

export function commentText(comment: string, indent = ''): string {
  const lines = [''];
  for (const word of comment.split(/[\s\p{Cc}]+/u)) {
    const last = lines.pop() ?? '';
    lines.push(...(last && last.length + word.length > WIDTH ? [last, `   ${word}`] : [`${last} ${word}`]));
  }
  return lines.map((line) => `${indent}#${line}\n`).join('');
}

export class Hot {
  readonly parameters = new Map<string, Entry>();
  readonly resources = new Map<string, Resource>();
  readonly outputs = new Map<string, Entry>();
  readonly remarks: string[] = [];
  private readonly reserved = new Set<string>();

  constructor(private readonly description?: string) {}

  /** A name that nothing has yet. */
  reserve(wanted: string): string {
    let name = wanted;
    for (let count = 2; this.reserved.has(name); count++) name = `${wanted}_${count}`;
    this.reserved.add(name);
    return name;
  }

  private get sections(): [string, Map<string, Entry>][] {
    return Object.entries({ parameters: this.parameters, resources: this.resources, outputs: this.outputs });
  }

  text(): string {
    const head = dumpYaml(toValue({ heat_template_version: '2018-08-31', description: this.description?.trim() }));
    const sections = this.sections
      .filter(([, entries]) => entries.size > 0)
      .map(([section, entries]) => {
        const texts = Array.from(entries, ([name, { body, comments = [] }]) => {
          const written = dumpYaml(toValue({ [section]: new Map([[name, body]]) })).slice(section.length + 2);
          return comments.map((comment) => commentText(comment, '  ')).join('') + written;
        });
        return `${section}:\n${texts.join(section === 'resources' ? '\n' : '')}`;
      });
    return [head, this.remarks.map((remark) => commentText(remark)).join(''), ...sections].filter(Boolean).join('\n');
  }

  origins(): { path: Path; place: Place }[] {
    return this.sections.flatMap(([section, entries]) =>
      [...entries].flatMap(([name, { doc, parts = {} }]) => [
        { path: [section, name], place: doc.place },
        ...Object.entries(parts).flatMap(([key, part]) =>
          part ? [{ path: [section, name, 'properties', key], place: part.place }] : [],
        ),
      ]),
    );
  }
}
