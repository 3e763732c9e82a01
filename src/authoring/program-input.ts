// A program's templates, as the files of a goal.
import { stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { ProgramError } from '../dsl/site.js';
import { isStack, type Stack } from '../dsl/stack.js';
import { type Synthesis, synthesize } from '../dsl/synth/index.js';
import { Refusal } from '../engine/index.js';
import { reasonOf } from '../loader/gather.js';
import { isRemote, resolveName } from '../loader/location.js';
import { dumpTemplate, type Origin } from '../template/index.js';
import { ProgramSources } from './program-sources.js';
import { importDefault, programFault, withLogsAside } from './run-program.js';

export interface Generated {
  readonly template: string;
  readonly files: ReadonlyMap<string, string>;
  readonly origins: Readonly<Record<string, readonly Origin[]>>;
}

async function loadStack(file: string): Promise<Stack> {
  const start = { file: resolve(file), line: 1 };
  await stat(file).catch((error) => {
    throw new ProgramError(`Cannot read ${file}: ${reasonOf(error)}`, start);
  });
  const exported = await importDefault(file);
  if (isStack(exported)) return exported;
  throw new ProgramError(
    'A program must have a stack as its default export: export default stack(() => { ... }).',
    start,
  );
}

/** Runs a program on disk, or a stack that is already loaded. */
export async function runProgram(program: string | Stack): Promise<Synthesis> {
  if (typeof program === 'string' && isRemote(program))
    throw new Refusal(
      'not-supported',
      `A program runs with all your rights, so ${program} is not fetched. Save it and read it first.`,
    );
  try {
    if (typeof program !== 'string') return synthesize(program);
    return await withLogsAside(async () => synthesize(await loadStack(program), program));
  } catch (error) {
    throw programFault(error, typeof program === 'string' ? program : (program.site?.file ?? ''));
  }
}

export async function generate(program: string | Stack): Promise<Generated> {
  const { folder, templates } = await runProgram(program);
  const own = `${typeof program === 'string' ? basename(program) : 'stack.ts'}.yaml`;
  const nameOf = (file = own): string => resolveName(join(folder, file)) as string;
  const sources = new ProgramSources();
  return {
    template: nameOf(),
    files: new Map(templates.map(({ file, document }) => [nameOf(file), dumpTemplate(document)])),
    origins: Object.fromEntries(templates.map((each) => [nameOf(each.file), sources.originsOf(each)])),
  };
}
