// The changes of a plan that belong to no resource: parameters, outputs, event sinks and the like.

import type { Impact } from '../../plugin/index.js';
import { CloudUnavailable } from '../../plugin/index.js';
import type { Value } from '../../template/index.js';
import { hasSecret, hasUnknown, same, secret, unwrap } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import type { StackView } from '../evaluate/stack-view.js';
import type { Layout } from '../model/layout.js';

export interface StackChange {
  readonly kind: 'stack' | 'description' | 'parameter' | 'output' | 'event_sink' | 'setting' | 'snapshot';
  readonly name: string;
  readonly action: 'create' | 'update' | 'delete';
  readonly before?: Value;
  readonly after?: Value;
  readonly impact: Impact | null;
}

type Values = ReadonlyMap<string, Value>;

/** A value that stops being secret, or starts to be, counts as changed. */
export function differences(kind: StackChange['kind'], old: Values, next: Values): StackChange[] {
  return [...new Set([...next.keys(), ...old.keys()])].flatMap((name) => {
    const [before, after]: (Value | undefined)[] = [old.get(name), next.get(name)];
    const action = before === undefined ? 'create' : after === undefined ? 'delete' : 'update';
    const isSame = action === 'update' && same(before, after) && hasSecret(before ?? null) === hasSecret(after ?? null);
    return isSame ? [] : { kind, name, action, before, after, impact: null };
  });
}

const parametersOf = ({ template, parameters }: Layout): Values =>
  new Map([...parameters].filter(([name]) => template.parameters.has(name)));

/** A sink's path and its secret may each be a credential, so only its origin is shown. */
function sinksOf({ parsedGoal }: Layout): Values {
  const sinks = new Map<string, Value>();
  for (const sink of parsedGoal.root?.environment.eventSinks ?? []) {
    const name = `${sink.type} ${URL.parse(sink.url)?.origin}`;
    sinks.set(name, secret([unwrap(sinks.get(name) ?? null), sink.url, sink.secret ?? null]));
  }
  return sinks;
}

/** Inside `Fetcher.settle`. An output that fails counts as null, which is what users get for it. */
function outputsOf({ template }: Layout, view: StackView): Values {
  const read = (name: string): Value => {
    try {
      return view.output(name) ?? null;
    } catch (error) {
      if (error instanceof CloudUnavailable) throw error;
      return null;
    }
  };
  return new Map(Array.from(template.outputs.keys(), (name) => [name, read(name)]));
}

export interface Side {
  readonly layout: Layout;
  readonly view: StackView;
}

export async function stackChanges(evaluator: Evaluator, before: Side, after: Side): Promise<StackChange[]> {
  const compare = (kind: StackChange['kind'], valuesOf: (side: Side) => Values): StackChange[] =>
    differences(kind, valuesOf(before), valuesOf(after));
  // Both sides are evaluated in one round, so that they share each attribute's one reading.
  const outputs = await evaluator.fetcher.settle(() =>
    compare('output', ({ layout, view }) => outputsOf(layout, view)),
  );
  return [
    ...compare('description', ({ layout }) => new Map([['description', layout.template.description ?? null]])),
    ...compare('parameter', ({ layout }) => parametersOf(layout)),
    // An output that is unknown even as the stack stands is made anew at each reading, as a console's URL is.
    ...outputs.filter(({ action, before: old = null }) => action !== 'update' || !hasUnknown(old)),
    ...compare('event_sink', ({ layout }) => sinksOf(layout)),
  ];
}
