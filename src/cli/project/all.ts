// `--all`: one command for each stack of stacks.yaml, in the order in which they read each other.
import { join } from 'node:path';
import { inReadingOrder, messageOf } from '../../app/index.js';
import { type Backend, withBackend } from '../backend.js';
import { up } from '../commands/apply.js';
import { type PlanCommandFlags, plan } from '../commands/check.js';
import { down } from '../commands/lifecycle.js';
import { checkSaved } from '../commands/saved-plan.js';
import type { ApplyFlags, CommonFlags, ConfirmFlags, TemplateFlags } from '../options.js';
import { CommandFailure, notice, print, printJson } from '../output.js';
import { sourceFrom, withFlags } from '../template-input.js';
import { boundTemplate, cloudFor } from './binding.js';
import { STACKS_FILE } from './stacks-file.js';

interface Member<Flags> {
  readonly name: string;
  readonly flags: Flags;
  readonly exists: boolean;
}

type Reads<Flags> = (backend: Backend, member: Member<Flags>) => Promise<readonly string[]>;

const fileIn = (folder: string | undefined, name: string): string | undefined => folder && join(folder, `${name}.plan`);

async function inOrder<Flags extends CommonFlags>(given: Flags, readsOf: Reads<Flags>): Promise<Member<Flags>[]> {
  const { project } = given;
  if (!project) throw new Error(`--all needs a ${STACKS_FILE} in the working folder.`);
  const members = new Map<string, Member<Flags>>();
  const reads = new Map<string, readonly string[]>();
  const clouds = Array.from(project.stacks.keys(), (name) => ({ name, cloud: cloudFor(project, name, given) }));
  for (const cloud of new Set(clouds.map((each) => each.cloud))) {
    const flags = { ...given, cloud };
    await withBackend(flags, async (backend) => {
      const existing = new Set((await backend.stacks.list()).map(({ name }) => name));
      for (const { name } of clouds.filter((each) => each.cloud === cloud)) {
        const member = { name, flags, exists: existing.has(name) };
        members.set(name, member);
        reads.set(name, await readsOf(backend, member));
      }
    });
  }
  const listed = new Map(Array.from(project.stacks.keys(), (name) => [name, reads.get(name) ?? []]));
  return inReadingOrder(listed).flatMap((name) => members.get(name) ?? []);
}

const readByTemplate: Reads<TemplateFlags> = async ({ stacks }, { name, flags: given }) => {
  const [template, flags] = boundTemplate(name, undefined, given);
  const source = await sourceFrom(template, flags);
  return 'template' in source ? stacks.stacksRead(name, await withFlags(source, flags)) : [];
};

/** Stops at the first failure. With `--json`, the results make one document. */
async function forEach<Flags extends CommonFlags>(
  members: readonly Member<Flags>[],
  { json }: CommonFlags,
  work: (member: Member<Flags>) => Promise<void>,
): Promise<void> {
  const stacks: object[] = [];
  for (const [index, member] of members.entries()) {
    const { name } = member;
    const onJson = (result: object): void => void stacks.push({ name, ...result });
    await work({ ...member, flags: { ...member.flags, onJson } }).catch((error) => {
      const left = members.slice(index + 1).map((each) => each.name);
      notice(`Stopped at ${name}.${left.length > 0 ? ` Not reached: ${left.join(', ')}.` : ''}`);
      throw new CommandFailure(messageOf(error), { name, ...error.members, stacks }, error.diagnostics);
    });
  }
  if (json) printJson({ stacks });
}

export async function planAll(given: PlanCommandFlags): Promise<void> {
  const awaited: string[] = [];
  await forEach(await inOrder(given, readByTemplate), given, async ({ name, flags, exists }) => {
    if (!flags.json && flags.format !== 'markdown') print(`Stack ${name}`);
    const files = { out: fileIn(flags.out, name), plan: fileIn(flags.plan, name) };
    const shown = await plan(name, undefined, { ...flags, ...files, awaited: [...awaited] });
    if (!exists || shown.stack_changes.some(({ kind }) => kind === 'output')) awaited.push(name);
    if (!flags.json) print('');
  });
}

export async function upAll(given: TemplateFlags & ApplyFlags): Promise<void> {
  const applied = new Set<string>();
  // Every saved plan is checked before the first is applied.
  const members = await inOrder(given, async (backend, member) => {
    const file = fileIn(given.plan, member.name);
    if (file && (await checkSaved(backend, member.name, file)) === 'applied') applied.add(member.name);
    return readByTemplate(backend, member);
  });
  await forEach(members, given, async ({ name, flags }) => {
    notice(applied.has(name) ? `Stack ${name}: its plan has been applied already.` : `Stack ${name}`);
    if (!applied.has(name)) await up(name, undefined, { ...flags, plan: fileIn(flags.plan, name) });
  });
}

export async function downAll(given: ConfirmFlags): Promise<void> {
  const members = await inOrder(given, async ({ stacks }, { name, exists }) => (exists ? stacks.stacksRead(name) : []));
  const existing = members.filter(({ exists }) => exists).reverse();
  if (existing.length === 0) notice(`No stack of ${STACKS_FILE} exists.`);
  await forEach(existing, given, ({ name, flags }) => down(name, flags));
}
