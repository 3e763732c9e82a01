// What expressions see of a stack, whether as it is recorded or as a plan expects it.
import type { Member, MemberView, NestedStack } from '../../plugin/index.js';
import {
  evaluate,
  isEnabled,
  isUnknown,
  type OutputDefinition,
  ProblemError,
  type Report,
  type Scope,
  UNKNOWN,
  type Unknown,
  type Value,
} from '../../template/index.js';
import type { Layout } from '../model/layout.js';
import { excessOf } from '../model/limits.js';
import { scopeOf } from '../model/scope.js';
import { charge } from './charge.js';
import type { Fetcher } from './fetcher.js';

export interface ResourceView extends MemberView {
  attributeNames(): readonly string[] | Unknown;
}

export interface StackSource {
  readonly arn: Value;
  /** UNKNOWN while the stack's goal is being read. */
  layout(): Layout | Unknown;
  names(): Iterable<string>;
  resource(name: string): ResourceView | undefined;
  availabilityZones(): Value;
}

export class StackView implements NestedStack {
  private knownScope: Scope | undefined;
  private knownMembers: Member[] | undefined;
  private readonly outputs = new Map<string, Value>();

  constructor(
    private readonly fetcher: Fetcher,
    private readonly source: StackSource,
  ) {}

  get arn(): Value {
    return this.source.arn;
  }

  scope(layout: Layout): Scope {
    this.knownScope ??= scopeOf(layout, {
      reference: (name) => this.source.resource(name)?.reference() ?? null,
      attribute: (name, attribute, path) => this.source.resource(name)?.attribute(attribute, path) ?? null,
      allAttributes: (name) => allAttributes(this.source.resource(name)),
      availabilityZones: () => this.source.availabilityZones(),
    });
    return this.knownScope;
  }

  members(): readonly Member[] {
    this.knownMembers ??= [...this.source.names()].flatMap((name) => this.source.resource(name)?.member ?? []);
    return this.knownMembers;
  }

  private member(name: string): ResourceView {
    const view = this.source.resource(name);
    if (!view) throw new Error(`The nested stack has no resource "${name}".`);
    return view;
  }

  reference(member: string): Value {
    return this.member(member).reference();
  }

  attribute(member: string, name: string, path: readonly Value[]): Value {
    return this.member(member).attribute(name, path);
  }

  outputNames(): string[] | Unknown {
    const layout = this.source.layout();
    return isUnknown(layout) ? UNKNOWN : [...layout.template.outputs.keys()];
  }

  output(name: string): Value | undefined {
    const layout = this.source.layout();
    if (isUnknown(layout)) return UNKNOWN;
    const definition = layout.template.outputs.get(name);
    return (
      definition && this.fetcher.remember(this.outputs, name, () => evaluateOutput(definition, this.scope(layout)))
    );
  }
}

export function evaluateOutput(definition: OutputDefinition, scope: Scope, report?: Report): Value {
  const enabled = isEnabled(definition.condition, scope, report);
  if (enabled !== true) return enabled === false ? null : UNKNOWN;
  const value = evaluate(definition.value, scope, report);
  const excess = excessOf(value);
  if (excess) throw new ProblemError({ severity: 'error', ...definition.place, message: `The output is ${excess}.` });
  charge(scope, [definition.name], value, definition.place, (problem) => {
    throw new ProblemError(problem);
  });
  return value;
}

function allAttributes(view: ResourceView | undefined): Value {
  if (!view) return null;
  const names = view.attributeNames();
  return isUnknown(names) ? UNKNOWN : new Map(names.map((name) => [name, view.attribute(name, [])]));
}
