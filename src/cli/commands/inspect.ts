// The commands that only read.
import type { TimingReport } from '../../app/index.js';
import { type EventReport, follow } from '../../runtime/index.js';
import { suggest } from '../../template/index.js';
import { withBackend } from '../backend.js';
import type { CommonFlags } from '../options.js';
import { paintStatus, print, printable, printJson, printTable } from '../output.js';
import { eventLine } from '../progress.js';
import { outputText, outputValues, printOutputs, stackJson } from '../stack-text.js';

function printRows<T>(
  flags: CommonFlags,
  items: readonly T[],
  head: string[],
  row: (item: T) => (string | number | null)[],
): void {
  if (flags.json) printJson(items);
  else printTable(head, items.map(row));
}

export function list(flags: CommonFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    printRows(flags, await stacks.list(), ['NAME', 'STATUS', 'CLOUD', 'CHANGED'], (stack) => [
      stack.name,
      stack.status,
      stack.cloud,
      stack.updated_at ?? stack.created_at,
    ]);
  });
}

function printTiming({ seconds, critical_path }: TimingReport): void {
  print(`Critical path (${seconds.toFixed(2)} s in all):`);
  printTable(
    ['START', 'SECONDS', 'PATH', 'TYPE', 'STATUS'],
    critical_path.map(({ start, end, path, type, status }) => [
      start.toFixed(2),
      (end - start).toFixed(2),
      path,
      type,
      status,
    ]),
  );
}

export function show(name: string, flags: CommonFlags & { timing?: boolean }): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    const stack = await stacks.show(name);
    const timing = flags.timing ? await stacks.timing(name) : undefined;
    if (flags.json) return printJson({ ...stackJson(stack), timing });
    print(
      `${stack.name}: ${paintStatus(stack.status)}${stack.interrupted ? ' (interrupted: run the same command again to finish it)' : ''}`,
    );
    const guarded = [
      ...(stack.protected.stack ? ['the stack'] : []),
      ...stack.protected.resources,
      ...stack.protectedByTemplate.map((path) => `${path} (by its template)`),
    ];
    const facts = {
      Reason: stack.reason,
      Id: stack.id,
      Cloud: stack.cloud,
      Description: stack.description.trim(),
      Tags: stack.tags.join(', '),
      Protected: guarded.join(', '),
    };
    for (const [label, text] of Object.entries(facts)) if (text) print(printable(`${label}: ${text}`));
    const parameters = Object.entries(stack.parameters).filter(([key]) => !/^(OS|AWS)::/.test(key));
    if (parameters.length > 0)
      print(printable(['Parameters:', ...parameters.map(([key, text]) => `  ${key}: ${text}`)].join('\n')));
    if (stack.outputs.length > 0) print('Outputs:');
    printOutputs(stack.outputs, '  ');
    if (timing) printTiming(timing);
  });
}

export function resources(name: string, flags: CommonFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    printRows(flags, await stacks.resources(name), ['PATH', 'TYPE', 'STATUS', 'ID'], (each) => [
      each.path,
      each.type,
      each.status,
      each.physical_id,
    ]);
  });
}

export function outputs(name: string, key: string | undefined, flags: CommonFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    const all = await stacks.outputs(name, { key, reveal: key !== undefined || flags.json });
    if (key === undefined) return flags.json ? printJson(outputValues(all)) : printOutputs(all);
    const output = all.find((each) => each.key === key);
    if (!output)
      throw new Error(
        `${name} has no output "${key}". ${
          suggest(
            key,
            all.map((each) => each.key),
          ) ?? ''
        }`.trim(),
      );
    if (output.error) throw new Error(output.error);
    print(flags.json ? output.json : outputText(output));
  });
}

export function events(name: string, flags: CommonFlags & { last?: number; follow?: boolean }): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    const all: EventReport[] = [];
    function onEvents(more: readonly EventReport[]): void {
      for (const event of more) {
        all.push(event);
        if (!flags.json) print(`${event.time.slice(0, 10)} ${eventLine(event, name, process.stdout)}`);
      }
    }
    const { id } = await stacks.show(name, { outputs: false });
    onEvents(await stacks.events(id, { last: flags.last }));
    if (flags.follow) await follow(stacks, { id, after: all.at(-1)?.sequence ?? 0 }, { onEvents });
    if (flags.json) printJson(all);
  });
}

export function history(name: string, flags: CommonFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    printRows(
      flags,
      await stacks.history(name),
      ['NUMBER', 'TIME', 'USER', 'STATUS', 'GOAL'],
      ({ number, time, user, status, goal }) => {
        return [number, time, user, status, goal === number ? 'new' : `as in ${goal}`];
      },
    );
  });
}

export function snapshots(name: string, flags: CommonFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    printRows(flags, await stacks.snapshots(name), ['ID', 'NAME', 'STATUS', 'TAKEN'], (each) => [
      each.id,
      each.name,
      each.status,
      each.created_at,
    ]);
  });
}
