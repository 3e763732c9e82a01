// Reads the outputs of another stack, through the store of this stack's own project.

import { LookupFailed, type OtherStacks } from '../../plugin/index.js';
import type { StackSummary } from '../../store/index.js';
import { hasUnknown, suggest, UNKNOWN, type ValueMap } from '../../template/index.js';
import { SecretTexts } from '../model/secrets.js';
import { Tree } from '../model/tree.js';
import { Evaluator } from './evaluator.js';
import { readOutputs } from './inspect.js';

async function readableStack({ project, store, options }: Evaluator, name: string): Promise<StackSummary> {
  const stack = await project.stacks.named(name);
  if (stack?.depth !== 0) {
    const names = (await project.stacks.list()).map((each) => each.name);
    throw new LookupFailed(`The project has no stack named "${name}".`, suggest(name, names) ?? 'Bring it up first.');
  }
  const { id, action, status } = stack;
  if (id === options.tree?.root.row.id) throw new LookupFailed('A stack cannot read its own outputs.');
  // Half of an update would give its readers a mix of old and new values, or nulls.
  if (status !== 'COMPLETE' && !['CHECK', 'SNAPSHOT'].includes(action))
    throw new LookupFailed(
      `The stack ${name} is ${action}_${status}, so its outputs are not settled.`,
      'Finish it first.',
    );
  const { region } = ((await store.tree(id).root())?.home ?? {}) as { region?: string };
  if (region !== undefined && options.region !== undefined && region !== options.region)
    throw new LookupFailed(`The stack ${name} is in the region ${region}, and this one is in ${options.region}.`);
  return stack;
}

async function outputsOf(evaluator: Evaluator, { id, name }: StackSummary): Promise<ValueMap> {
  const { catalog, services, cloud, projectId, region } = evaluator.options;
  const tree = await Tree.load(evaluator.store.tree(id));
  const other = new Evaluator({ catalog, services, cloud, projectId, region, tree, makesNothing: true });
  const outputs = await readOutputs(other, tree.root);
  const failed = outputs.find(({ error }) => error !== undefined);
  if (failed) throw new LookupFailed(`The output "${failed.key}" of the stack ${name} cannot be read: ${failed.error}`);
  // The cloud echoes what it was sent, and its answers carry no marks.
  const sent = SecretTexts.in(Array.from(tree.instances(), ({ values }) => values));
  return new Map(outputs.filter(({ value }) => !hasUnknown(value)).map(({ key, value }) => [key, sent.mark(value)]));
}

export function otherStacks(evaluator: Evaluator, awaited: readonly string[] = []): OtherStacks {
  return {
    async read(name) {
      if (awaited.includes(name)) return UNKNOWN;
      const stack = await readableStack(evaluator, name);
      return { id: stack.id, name, outputs: await outputsOf(evaluator, stack) };
    },
  };
}
