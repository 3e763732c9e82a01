// Instances that are read by themselves, without the tree around them.

import type { ResourceRecord, StackSummary, TreeRecords } from '../../store/index.js';
import { type Instance, StackNode } from './instance.js';
import { instanceFromRecord } from './instance-record.js';

export function loneInstance(stack: StackSummary, record: ResourceRecord): Instance {
  return instanceFromRecord(new StackNode({ nestedGoal: null, ...stack }, undefined), record);
}

/** The instance that stands for a name. */
export async function instanceNamed(
  { resources }: TreeRecords,
  stack: StackSummary,
  name: string,
): Promise<Instance | undefined> {
  const named = await resources.find(stack.id, { name });
  const record = named.find(({ current }) => current) ?? named[0];
  return record && loneInstance(stack, record);
}

/** `path` is names joined with `/`. */
export async function instanceAt(records: TreeRecords, path: string): Promise<Instance | undefined> {
  let stackId: string | undefined = records.rootId;
  let instance: Instance | undefined;
  for (const name of path.split('/')) {
    const stack: StackSummary | undefined = stackId === undefined ? undefined : await records.stacks.get(stackId);
    instance = stack && (await instanceNamed(records, stack, name));
    stackId = instance?.physicalId;
  }
  return instance;
}

export async function instanceWithId(
  { resources }: TreeRecords,
  stack: StackSummary,
  physicalId: string,
): Promise<Instance | undefined> {
  for await (const page of resources.summaries(stack.id)) {
    const found = page.find((summary) => summary.physicalId === physicalId);
    const [record] = found ? await resources.find(stack.id, { id: found.id }) : [];
    if (record) return loneInstance(stack, record);
  }
  return undefined;
}
