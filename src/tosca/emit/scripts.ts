// The files that implement operations, those that they depend on, and the other files of a node.
import { posix } from 'node:path';
import { numberOf, Quantity } from '../read/data.js';
import type { Doc } from '../read/doc.js';
import type { Files, Library } from '../read/library.js';
import { SECONDS } from '../read/units.js';
import { type Entity, type Node, Requirement } from '../topology/entities.js';
import { artifactsOf, type Operation } from '../topology/operations.js';

export interface SourceFile {
  /** As the template writes it. */
  readonly name: Doc;
  readonly file: string;
  /** The artifact of the node that the file is, if any. */
  readonly artifact?: string;
}

export interface Script extends SourceFile {
  /** The tool of the guest's agent that runs it. */
  readonly group: 'script' | 'ansible' | 'puppet';
  readonly dependencies: readonly SourceFile[];
  /** In seconds. */
  readonly timeout?: number;
}

/** An artifact that is put on its node's server, at `path`. */
export interface PlacedFile extends SourceFile {
  readonly path: string;
}

export type Texts = ReadonlyMap<string, string | Error>;

const TOOLS = [
  [/\.ya?ml$/, 'ansible'],
  [/\.pp$/, 'puppet'],
] as const;
const ARTIFACT_FOLDER = '/var/lib/tosca';

/** `written` is a path, the name of an artifact, or an artifact's definition. */
function sourceFileOf(entity: Entity, written: Doc, library: Library): SourceFile {
  const artifact = written.isMap ? undefined : written.text();
  const named = artifactsOf(entity instanceof Requirement ? entity.source : entity).get(artifact ?? '');
  const name = (named ?? written).short('file');
  return { name, file: library.fileOf(name, (named ?? written).get('repository')), artifact: named && artifact };
}

function secondsIn(doc: Doc): number | undefined {
  if (!doc.isSet) return undefined;
  const seconds = numberOf(Quantity.parse(doc.text(), SECONDS) ?? doc.value) ?? 0;
  return seconds > 0 ? Math.ceil(seconds) : doc.fail('A timeout must be a number of seconds above 0');
}

export function scriptOf(entity: Entity, { implementation }: Operation, library: Library): Script {
  const isDefinition = implementation.get('file').isSet;
  if (implementation.isMap && !isDefinition)
    implementation.only('primary', 'dependencies', 'operation_host', 'timeout');
  const primary = sourceFileOf(entity, isDefinition ? implementation : implementation.short('primary'), library);
  return {
    ...primary,
    group: TOOLS.find(([ending]) => ending.test(primary.name.text()))?.[1] ?? 'script',
    dependencies: implementation
      .get('dependencies')
      .items()
      .map((each) => sourceFileOf(entity, each, library)),
    timeout: secondsIn(implementation.get('timeout')),
  };
}

export function placedFileOf(node: Node, artifact: string, doc: Doc, library: Library): PlacedFile {
  if (doc.isMap) doc.only('type', 'file', 'repository', 'deploy_path', 'artifact_version');
  const type = doc.get('type').isSet ? node.scope.world.types.require('artifact', doc.get('type')) : undefined;
  if (type?.is('Deployment.Image')) doc.unsupported("an image other than a server's");
  const name = doc.short('file');
  const target =
    doc.get('deploy_path').optionalText() ?? `${ARTIFACT_FOLDER}/${node.id}/${encodeURIComponent(artifact)}/`;
  if (!target.startsWith('/')) doc.get('deploy_path').fail('A deploy_path must start with /');
  const path = target.endsWith('/') ? target + posix.basename(name.text()) : target;
  return { name, file: library.fileOf(name, doc.get('repository')), artifact, path };
}

/** The text of each file, or why it cannot be read. */
export async function readScripts(wanted: Iterable<SourceFile>, files: Files): Promise<Texts> {
  const texts = new Map<string, string | Error>();
  for (const { file } of wanted) if (!texts.has(file)) texts.set(file, await files.read(file).catch((error) => error));
  return texts;
}

/** A Python script may lack the line that says what runs it. */
export const runnable = (file: string, text: string): string =>
  text.startsWith('#!') || !file.endsWith('.py') ? text : `#!/usr/bin/env python3\n${text}`;
