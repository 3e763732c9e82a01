// Operations as deployments, in the order of TOSCA's lifecycle.
import { type Data, textOf } from '../read/data.js';
import type { Library } from '../read/library.js';
import { concrete, type Entity, type Node, Requirement, serverOf } from '../topology/entities.js';
import { contextOf, evaluate } from '../topology/evaluate.js';
import { artifactsOf, imageArtifactOf, type Operation, operationsOf } from '../topology/operations.js';
import { entitiesNamed } from '../topology/paths.js';
import { attribute, parameter, resource } from './hot.js';
import { type Script, scriptOf } from './scripts.js';
import type { Writer } from './writer.js';

/** The last ones run on deletion, which goes through a node's deployments backwards. */
const ON_DELETE = ['delete', 'stop', 'remove_source', 'remove_target'];
const ORDER = [
  ...['create', 'pre_configure_source', 'pre_configure_target', 'configure', 'post_configure_source'],
  ...['post_configure_target', 'start', 'add_target', 'add_source', ...ON_DELETE],
];
const ON_TARGET = ['pre_configure_target', 'post_configure_target', 'add_source', 'remove_source'];

interface Step {
  readonly entity: Entity;
  readonly operation: Operation;
  readonly script: Script;
  /** The node in whose lifecycle it runs, and the server where it does. */
  readonly owner: Node;
  readonly server: Node;
  readonly config: string;
  readonly deployment: string;
  readonly outputs: { name: string }[];
}

const rankOf = ({ operation }: Step): number => ORDER.indexOf(operation.name);

export class Lifecycle {
  private readonly steps = new Map<Node, Step[]>();
  /** For each entity's attribute, the steps that set it and their outputs. */
  private readonly setters = new Map<Entity, Map<string, [Step, string][]>>();
  private readonly usedArtifacts = new Map<Node, (string | undefined)[]>();
  private readonly missing = new Map<string, string>();

  constructor(
    private readonly writer: Writer,
    private readonly library: Library,
  ) {
    const { findings } = writer.scope.world;
    for (const node of writer.solved.nodes) this.steps.set(node, []);
    for (const node of writer.solved.nodes) {
      const entities = node.kind === 'abstract' ? node.requirements : [node, ...node.requirements];
      for (const entity of entities.filter((each) => !(each instanceof Requirement) || each.target))
        findings.attempt(() => {
          for (const operation of operationsOf(entity).values())
            findings.attempt(() => this.plan(node, entity, operation));
        });
    }
    findings.stopOnErrors();
    for (const steps of this.steps.values()) steps.sort((a, b) => rankOf(a) - rankOf(b));
    for (const step of [...this.steps.values()].flat()) findings.attempt(() => this.mapOutputs(step));
    for (const node of writer.solved.nodes) findings.attempt(() => this.checkArtifacts(node));
  }

  get scripts(): Script[] {
    return [...this.steps.values()].flat().map(({ script }) => script);
  }

  private plan(node: Node, entity: Entity, operation: Operation): void {
    const { name, implementation } = operation;
    if (!ORDER.includes(name)) {
      node.scope.world.findings.warn(implementation, `"${name}" is no part of the lifecycle, so it never runs`);
      return;
    }
    const target = entity instanceof Requirement && entity.target ? concrete(entity.target).node : undefined;
    const side =
      implementation.get('operation_host').optionalText() ?? (ON_TARGET.includes(name) ? 'TARGET' : 'SOURCE');
    const host = side === 'TARGET' ? (target ?? node) : node;
    const server = side === 'ORCHESTRATOR' ? undefined : serverOf(host);
    if (!server)
      throw implementation.unsupported(
        'an operation that runs on the orchestrator',
        `Host "${host.name}" on a Compute node.`,
      );
    // Only so does it come before the target's own "configure".
    const owner = name === 'pre_configure_target' && target ? target : node;
    const stem = [node.id, target?.id, name].filter(Boolean).join('_');
    const [config = '', deployment = ''] = ['config', 'deploy'].map((suffix) =>
      this.writer.hot.reserve(`${stem}_${suffix}`),
    );
    const script = scriptOf(entity, operation, this.library);
    this.usedArtifacts.set(node, [...(this.usedArtifacts.get(node) ?? []), script.artifact]);
    this.steps.get(owner)?.push({ entity, operation, script, owner, server, config, deployment, outputs: [] });
  }

  private mapOutputs(step: Step): void {
    const { entity, operation } = step;
    for (const [output, written] of operation.outputs) {
      const mapping = written.short('mapping');
      const path = mapping.items().map(({ value }) => textOf(value));
      if (path.length === 0) continue;
      if (path.length !== 2)
        mapping.unsupported('an output that sets other than a whole attribute of a node or a relationship');
      const [holder = entity] = entitiesNamed(path[0] ?? '', mapping, contextOf(entity.scope, 'late', entity));
      const [setters, name = ''] = [this.setters.get(holder) ?? new Map<string, [Step, string][]>(), path[1]];
      this.setters.set(holder, setters.set(name, [...(setters.get(name) ?? []), [step, output]]));
    }
  }

  private checkArtifacts(node: Node): void {
    const used = this.usedArtifacts.get(node) ?? [];
    const image = node.kind === 'server' ? imageArtifactOf(node) : undefined;
    for (const [name, doc] of node.kind === 'abstract' ? [] : artifactsOf(node))
      if (!used.includes(name) && doc.value !== image?.value)
        doc.unsupported("an artifact other than an operation's script or a server's image");
  }

  private outputOf(step: Step, name: string): Data {
    if (!step.outputs.some((each) => each.name === name)) step.outputs.push({ name });
    return attribute(step.deployment, name);
  }

  /** As the last operation before `reader` sets it. */
  attribute(entity: Entity, name: string, asking?: object): Data | undefined {
    const reader = asking as Step | undefined;
    const steps = (reader && this.steps.get(reader.owner)) ?? [];
    const later = reader ? steps.slice(steps.indexOf(reader)) : [];
    const setter = this.setters
      .get(entity)
      ?.get(name)
      ?.findLast(([step]) => !later.includes(step) && !ON_DELETE.includes(step.operation.name));
    return setter && this.outputOf(...setter);
  }

  operationOutput(entity: Entity, operation: string, output: string): Data | undefined {
    const step = [...this.steps.values()]
      .flat()
      .find((each) => each.entity === entity && each.operation.name === operation);
    return step && this.outputOf(step, output);
  }

  /** A script that cannot be read becomes a parameter, so the template holds together but does not deploy without it. */
  private textOf({ name, file }: Script, text: string | Error | undefined): Data {
    if (typeof text === 'string')
      return text.startsWith('#!') || !file.endsWith('.py') ? text : `#!/usr/bin/env python3\n${text}`;
    const { hot, scope } = this.writer;
    const key = this.missing.get(file) ?? hot.reserve(name.text().replace(/\W+/g, '_'));
    this.missing.set(file, key);
    scope.world.findings.warn(
      name,
      `Cannot read ${file}: ${text?.message}`,
      `To deploy, add the file, or give its text as the parameter ${key}.`,
    );
    hot.parameters.set(key, {
      body: { type: 'string', description: `The text of ${name.text()}, which could not be read.` },
      doc: name,
    });
    return parameter(key);
  }

  /** Writes a node's deployments, and gives the resources after which it is ready. */
  add(node: Node, after: readonly string[], texts: ReadonlyMap<string, string | Error>): readonly string[] {
    const { writer } = this;
    let last = after;
    for (const step of this.steps.get(node) ?? []) {
      const { entity, operation, script, server, config, deployment, outputs } = step;
      const context = { ...contextOf(entity.scope, 'late', entity), reader: step };
      const inputs = Array.from(operation.inputs, ([name, doc]) => [name, evaluate(doc, context)] as const).filter(
        ([, value]) => value !== null,
      );
      const shared = { doc: operation.implementation, server };
      const content = { group: script.group, outputs, config: this.textOf(script, texts.get(script.file)) };
      const comments = [
        `${operation.name} of ${entity instanceof Requirement ? `${entity.source.id}.${entity.name}` : node.id}: ${script.name.text()}`,
      ];
      writer.hot.resources.set(config, {
        ...shared,
        comments,
        body: { type: 'OS::Heat::SoftwareConfig', properties: content },
      });
      const properties = {
        server: resource(writer.nameOf(server)),
        config: resource(config),
        actions: ON_DELETE.includes(operation.name) ? ['DELETE'] : undefined,
        input_values: inputs.length > 0 ? new Map(inputs) : undefined,
      };
      writer.hot.resources.set(deployment, {
        ...shared,
        body: { type: 'OS::Heat::SoftwareDeployment', depends_on: [...last], properties },
      });
      last = [deployment];
    }
    return last;
  }
}
