// The files that implement operations.
import type { Doc } from '../read/doc.js';
import type { Files, Library } from '../read/library.js';
import { type Entity, Requirement } from '../topology/entities.js';
import { artifactsOf, type Operation } from '../topology/operations.js';

export interface Script {
  /** As the template writes it. */
  readonly name: Doc;
  readonly file: string;
  /** The tool of the guest's agent that runs it. */
  readonly group: string;
  /** The artifact of the node that it is, if any. */
  readonly artifact?: string;
}

const TOOLS = [
  [/\.ya?ml$/, 'ansible'],
  [/\.pp$/, 'puppet'],
] as const;

export function scriptOf(entity: Entity, { implementation }: Operation, library: Library): Script {
  const isDefinition = implementation.get('file').isSet;
  if (implementation.isMap && !isDefinition) {
    implementation.only('primary', 'dependencies', 'operation_host', 'timeout');
    if (implementation.get('dependencies').items().length > 0)
      implementation
        .get('dependencies')
        .unsupported('files that an operation depends on', 'Have the script fetch them.');
    if (implementation.get('timeout').isSet)
      implementation.get('timeout').unsupported('a timeout for one operation', 'Use --timeout.');
  }
  const primary = isDefinition ? implementation : implementation.short('primary');
  const artifact = primary.isMap ? undefined : primary.text();
  const named = artifactsOf(entity instanceof Requirement ? entity.source : entity).get(artifact ?? '');
  const name = (named ?? primary).short('file');
  const group = TOOLS.find(([ending]) => ending.test(name.text()))?.[1] ?? 'script';
  return { name, file: library.fileOf(name, (named ?? primary).get('repository')), group, artifact: named && artifact };
}

/** The text of each, or why it cannot be read. */
export async function readScripts(scripts: Iterable<Script>, files: Files): Promise<Map<string, string | Error>> {
  const texts = new Map<string, string | Error>();
  for (const { file } of scripts) if (!texts.has(file)) texts.set(file, await files.read(file).catch((error) => error));
  return texts;
}
