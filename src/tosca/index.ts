// TOSCA to HOT: read, solve, emit. Files and the cloud's offer are passed in.

import { type Diagnostic, type Json, locate, type Path, type Place, type Problem, suggest } from '../template/index.js';
import { emit } from './emit/emit.js';
import { Hot } from './emit/hot.js';
import { Writer } from './emit/writer.js';
import { MEMORY, memoryEntry } from './memory.js';
import { Findings, ToscaError } from './read/doc.js';
import { type Files, Library } from './read/library.js';
import { NFV_TYPES } from './read/nfv-types.js';
import { NORMATIVE } from './read/normative.js';
import { parseData } from './read/parse.js';
import { Types } from './read/types.js';
import type { Offer, Prices } from './solve/offer.js';
import { solve } from './solve/solve.js';
import { TopologyBuilder } from './topology/build.js';
import type { Provider, World } from './topology/entities.js';

export { recall } from './memory.js';
export type { Files } from './read/library.js';
export type { Flavor, Image, Offer, Prices, Room } from './solve/offer.js';
export type { Provider } from './topology/entities.js';

export interface Request {
  readonly file: string;
  readonly text: string;
  readonly files: Files;
  /** More files, whose templates may stand in for abstract nodes. */
  readonly substitutes?: readonly string[];
  readonly inputs?: Readonly<Record<string, Json>>;
  /** Values that come after `inputs`, and that the stack does not keep. */
  readonly defaults?: Readonly<Record<string, Json>>;
  /** The inputs whose values the stack has, but hides. */
  readonly withheld?: readonly string[];
  /** Without one, the template is only checked: inputs need no values, and no flavor or image is chosen. */
  readonly offer?: Offer;
  readonly providers?: readonly Provider[];
  readonly prices?: Prices;
  /** The choices of the stack that is being updated. */
  readonly earlier?: Readonly<Record<string, string>>;
  /** Makes the given inputs the defaults of their parameters. */
  readonly keepsValues?: boolean;
}

export interface Generated {
  readonly text: string;
  readonly origins: readonly { readonly path: Path; readonly place: Place }[];
}

export interface Translation {
  /** Absent if there are errors. */
  readonly hot?: Generated & { readonly nested: ReadonlyMap<string, Generated> };
  readonly diagnostics: Diagnostic[];
  /** The TOSCA files that were read. */
  readonly sources: ReadonlyMap<string, string>;
}

async function generate(request: Request, library: Library, findings: Findings): Promise<Translation['hot']> {
  const { files, offer, prices, inputs = {}, withheld = [] } = request;
  const main = await library.add(request.file, request.text);
  for (const file of request.substitutes ?? [])
    if (!library.sources.has(file)) await library.add(file, await files.read(file));
  const sources = [...library.sources.values()];
  const given = new Map(
    Object.entries({ ...request.defaults, ...inputs }).map(([name, value]) => [
      name,
      parseData(JSON.stringify(value), name),
    ]),
  );
  const world: World = {
    types: new Types(sources),
    findings,
    given,
    withheld,
    fixedInputs: new Set(),
    switches: new Map(),
    isDraft: !offer,
  };
  const scope = new TopologyBuilder(world, sources, request.providers ?? []).build(main);
  const earlier = new Map(Object.entries(request.earlier ?? {}));
  const solved = await solve(scope, { offer, prices, earlier });
  const hot = new Hot(main.root.get('description').optionalText() ?? scope.doc.get('description').optionalText());
  const writer = new Writer(hot, scope, solved, offer, earlier);
  const nested = await emit(writer, library, files, request.keepsValues ?? false);
  const parameters = [...hot.parameters.keys()];
  for (const name of request.keepsValues ? Object.keys(inputs) : [])
    if (!hot.parameters.has(name))
      findings.warn(scope.doc.get('inputs'), `There is no input "${name}"`, suggest(name, parameters));
  const used = parameters.filter((name) => Object.hasOwn(inputs, name) || withheld.includes(name));
  if (writer.choices.size + used.length > 0) hot.parameters.set(MEMORY, memoryEntry(writer.choices, used, scope.doc));
  return {
    text: hot.text(),
    origins: [{ path: [], place: scope.doc.place }, ...hot.origins()],
    nested: new Map(Array.from(nested, ([name, each]) => [name, { text: each.text(), origins: each.origins() }])),
  };
}

export async function translate(request: Request): Promise<Translation> {
  const findings = new Findings();
  const library = new Library(request.files, { simple: NORMATIVE, nfv: NFV_TYPES }, (problem) =>
    findings.problems.push(problem),
  );
  const finish = (problems: readonly Problem[], hot?: Translation['hot']): Translation => ({
    hot,
    diagnostics: locate(problems, library.texts),
    sources: library.texts,
  });
  try {
    const hot = await generate(request, library, findings);
    return finish(findings.problems, hot);
  } catch (error) {
    if (!(error instanceof ToscaError)) throw error;
    return finish([...findings.problems.filter(({ severity }) => severity === 'error'), ...error.problems]);
  }
}
