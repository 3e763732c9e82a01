import { seedFrom } from '../../clouds/seed.js';
import { readGivenFile } from '../../loader/read.js';
import { Refusal, Runtime } from '../../runtime/index.js';
import { type SandboxSeed, SeedError } from '../../sandbox/index.js';
import { locate, type Problem, parseDocument, toPlain } from '../../template/index.js';
import type { CommonFlags } from '../options.js';
import { counted, print, printJson } from '../output.js';

async function readSeed(file: string): Promise<SandboxSeed> {
  const text = await readGivenFile(file).catch((error) => {
    throw new Refusal('invalid', `Cannot read ${file}: ${error.message}`);
  });
  const problems: Problem[] = [];
  const document = parseDocument(text, file, (problem) => problems.push(problem));
  if (document === undefined)
    throw new Refusal('invalid', `${file} is not valid.`, locate(problems, new Map([[file, text]])));
  return toPlain(document) as SandboxSeed;
}

export async function seed(file: string | undefined, flags: CommonFlags & { fromCloud?: string }): Promise<void> {
  const { fromCloud } = flags;
  await using runtime = await Runtime.open({ state: flags.state });
  const { clouds } = runtime;
  const given = file
    ? await readSeed(file)
    : await seedFrom(await clouds.session({ kind: 'named', name: String(fromCloud) }));
  try {
    (await clouds.sandbox()).seed(given);
  } catch (error) {
    throw error instanceof SeedError ? new Refusal('invalid', error.message) : error;
  }
  const [images = 0, flavors = 0, networks = 0] = [given.images, given.flavors, given.networks].map(
    (list) => list?.length,
  );
  const quotas = Object.values(given.quotas ?? {}).flatMap(Object.keys).length;
  if (flags.json) return printJson({ images, flavors, networks, quotas });
  const things = `${counted(images, 'image')}, ${counted(flavors, 'flavor')}, ${counted(networks, 'network')}`;
  print(`The sandbox was given ${things} and ${counted(quotas, 'quota')}.`);
}
