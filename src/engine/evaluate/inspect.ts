// Reads the values of a stack that need evaluation.

import type { StackSummary } from '../../store/index.js';
import {
  currentStep,
  diagnosticLine,
  isUnknown,
  locate,
  type Problem,
  ProblemError,
  type Value,
} from '../../template/index.js';
import { messageOf, Refusal } from '../model/errors.js';
import type { Instance, StackNode } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import { safeReason } from '../model/secrets.js';
import type { Evaluator } from './evaluator.js';
import { outlineOf } from './outline.js';
import { layoutOf, recordedResource, recordedStack } from './recorded.js';

export interface Output {
  readonly key: string;
  readonly description: string | undefined;
  /** Null if it failed or was not asked for. */
  readonly value: Value;
  readonly error?: string;
  /** What is known of the error besides its text. */
  readonly cause?: Pick<Problem, 'failedIn' | 'code' | 'subject'>;
}

export function nodeOf(evaluator: Evaluator, stack: Pick<StackSummary, 'id' | 'name'>): StackNode {
  const node = evaluator.options.tree?.stacks.get(stack.id);
  if (!node) throw new Refusal('not-found', `The Stack (${stack.name}) could not be found.`);
  return node;
}

export async function readLayout(evaluator: Evaluator, stack: StackNode): Promise<Layout> {
  const layout = await evaluator.fetcher.settle(() => layoutOf(evaluator, stack));
  if (isUnknown(layout)) throw new Error(`The goal of ${stack.row.name} cannot be read.`);
  return layout;
}

function causeOf(error: unknown): Output['cause'] {
  if (!(error instanceof ProblemError)) return undefined;
  const { failedIn, code, subject } = error.problem;
  return { failedIn, code, subject };
}

/** Each output has its own error. `wanted` picks those to evaluate. */
export async function readOutputs(
  evaluator: Evaluator,
  stack: StackNode,
  wanted: (key: string) => boolean = () => true,
): Promise<Output[]> {
  const layout = await readLayout(evaluator, stack);
  const view = recordedStack(evaluator, stack);
  function explain(error: unknown): string {
    const [place] = error instanceof ProblemError ? locate([error.problem], layout.parsedGoal.goal.bundle.files) : [];
    return safeReason(place ? diagnosticLine(place) : messageOf(error), [...layout.parameters.values()]);
  }
  // One round serves all outputs, so that they share each attribute's one reading.
  const outcomes = await evaluator.fetcher.settle(() =>
    Array.from(layout.template.outputs.values(), ({ name: key, description }): Output & { thrown?: unknown } => {
      try {
        return { key, description, value: (wanted(key) ? view.output(key) : null) ?? null };
      } catch (thrown) {
        if (currentStep()?.pending) throw thrown;
        return { key, description, value: null, thrown };
      }
    }),
  );
  const outputs: Output[] = [];
  await evaluator.slicer.each(
    outcomes,
    ({ thrown, ...output }) =>
      outputs.push(thrown === undefined ? output : { ...output, error: explain(thrown), cause: causeOf(thrown) }),
    () => {},
  );
  return outputs;
}

/** The declared attributes, but those that are given only on request, and those in `more`. One that fails is null. */
export function readAttributes(
  evaluator: Evaluator,
  instance: Instance,
  more: readonly string[] = [],
  onError?: (error: unknown) => void,
): Promise<Map<string, Value>> {
  const view = recordedResource(evaluator, instance);
  const read = (name: string): Value => {
    try {
      return view.attribute(name, []);
    } catch (error) {
      onError?.(error);
      return null;
    }
  };
  return evaluator.fetcher.settle(() => {
    const declared = view.attributeNames();
    const { attributes } = evaluator.typeOf(instance).handlers;
    const listed = isUnknown(declared) ? [] : declared.filter((name) => !attributes?.[name]?.onRequest);
    return new Map([...listed, ...more].map((name) => [name, read(name)]));
  });
}

/** Resources of one stack, by name. Their types put each of `later` after all of `earlier`. */
export interface ImplicitOrder {
  readonly earlier: string[];
  readonly later: string[];
}

/** It comes from the stack's template, so it also covers the resources that have not started. */
export async function readImplicitOrder(evaluator: Evaluator, stack: StackNode): Promise<ImplicitOrder[]> {
  const outline = await outlineOf(evaluator.catalog, await readLayout(evaluator, stack), evaluator.slicer, () => {});
  const byKey = new Map<string, ImplicitOrder>();
  for (const [name, { provides }] of outline) {
    for (const key of provides) {
      if (!byKey.has(key)) byKey.set(key, { earlier: [], later: [] });
      byKey.get(key)?.earlier.push(name);
    }
  }
  for (const [name, { after }] of outline) for (const key of after) byKey.get(key)?.later.push(name);
  return [...byKey.values()].filter(({ later }) => later.length > 0);
}

/** The instance that stands for a name: the current one, or else one that waits to be deleted. */
export function shownInstance(stack: StackNode, name: string): Instance | undefined {
  return stack.current(name) ?? stack.named(name)[0];
}
