// Writes references so that they reach across templates: as parameters on the way in, and as outputs on the way out.
import { mapLeaves, Names, Parameter, parameterType, Reference, type Resource } from './draft.js';
import { type Layout, Scope, type Stop } from './layout.js';
import { Call } from './likeness.js';

/** What one template takes and gives. */
export class Edge {
  readonly parameterNames = new Names();
  readonly outputNames = new Names('show');
  /** By name, each parameter's declaration. */
  readonly parameters: Record<string, object> = {};
  /** By name, what the template above passes. For the root, the values of the hidden parameters. */
  readonly passed: Record<string, unknown> = {};
  readonly outputs: Record<string, unknown> = {};
  /** The names that have been given, by what they stand for. */
  readonly known = new Map<string, string>();
}

export class Wiring {
  private readonly edges = new Map<Scope, Edge>();

  constructor(private readonly layout: Layout) {}

  edgeOf(scope: Scope): Edge {
    if (!this.edges.has(scope)) this.edges.set(scope, new Edge());
    return this.edges.get(scope) as Edge;
  }

  /** A value as the template of `scope` writes it. */
  write(value: unknown, scope: Scope): unknown {
    return mapLeaves(value, (leaf) => {
      if (leaf instanceof Parameter) return this.parameter(leaf, scope);
      return leaf instanceof Reference ? this.reference(leaf, scope) : leaf;
    });
  }

  private parameter(parameter: Parameter, scope: Scope): Call {
    const { name, value, description, isHidden } = parameter;
    const kind = { type: parameterType(value), ...(isHidden && { hidden: true }) };
    const { parent } = scope;
    return this.input(scope, `parameter ${name}`, parent ? parameter.innerName : name, () => {
      if (parent) return [kind, this.parameter(parameter, parent)];
      return isHidden ? [{ ...kind, description }, value] : [{ ...kind, description, default: value }, undefined];
    });
  }

  private input(
    scope: Scope,
    identity: string,
    wanted: string,
    make: () => [declaration: object, passed: unknown],
  ): Call {
    const edge = this.edgeOf(scope);
    if (!edge.known.has(identity)) {
      const [name, [declaration, passed]] = [edge.parameterNames.take(wanted), make()];
      edge.known.set(identity, name);
      edge.parameters[name] = declaration;
      if (passed !== undefined) edge.passed[name] = passed;
    }
    return new Call('get_param', edge.known.get(identity));
  }

  private reference(reference: Reference, scope: Scope): Call {
    const { target, path } = reference;
    const route = this.routeOf(target);
    const identity = JSON.stringify([route.map(({ unit, key }) => [unit.name, key]), path]);
    const last = route.at(-1) as Stop;
    const attribute = path.findLast((part) => typeof part === 'string');
    const stop = route.find((each) => each.scope === scope);
    if (!stop) {
      // The name holds no key, so that the instances of a module come out alike.
      const wanted = [last.unit.name, attribute].filter(Boolean).join('_');
      return this.input(scope, identity, wanted, () => [
        { type: 'string' },
        this.reference(reference, scope.parent as Scope),
      ]);
    }

    const { unit, key } = stop;
    const member = unit.members.get(key);
    let rest = path;
    if (member instanceof Scope) {
      const edge = this.edgeOf(member);
      if (!edge.known.has(identity)) {
        const name = edge.outputNames.take([last.unit.name, last.key, attribute].filter(Boolean).join('_'));
        edge.known.set(identity, name);
        edge.outputs[name] = { value: this.reference(reference, member) };
      }
      rest = [edge.known.get(identity) as string];
    }
    if (unit.kind !== 'single') return new Call('get_attr', [unit.name, `resource.${key}`, ...rest]);
    return rest.length > 0 ? new Call('get_attr', [unit.name, ...rest]) : new Call('get_resource', unit.name);
  }

  private routeOf(resource: Resource): readonly Stop[] {
    return this.layout.routes.get(resource) ?? [];
  }
}
