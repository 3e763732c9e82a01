// Operations as deployments, in the order of TOSCA's lifecycle.
import { type Data, textOf } from '../read/data.js';
import type { Doc } from '../read/doc.js';
import type { Library } from '../read/library.js';
import { concrete, type Entity, type Node, Requirement, serverOf } from '../topology/entities.js';
import { contextOf, evaluate } from '../topology/evaluate.js';
import { artifactsOf, imageArtifactOf, type Operation, operationsOf } from '../topology/operations.js';
import { entitiesNamed } from '../topology/paths.js';
import { attribute, parameter, resource } from './hot.js';
import {
  type PlacedFile,
  placedFileOf,
  runnable,
  type Script,
  type SourceFile,
  scriptOf,
  type Texts,
} from './scripts.js';
import { launcherInputs, launcherOf, needsLauncher, placingScript } from './shell.js';
import type { Writer } from './writer.js';

/** These come last in a node's order, and run on deletion, which goes through its deployments backwards. */
const ON_DELETE = ['delete', 'stop', 'remove_source', 'remove_target'];
const ORDER = [
  ...['create', 'pre_configure_source', 'pre_configure_target', 'configure', 'post_configure_source'],
  ...['post_configure_target', 'start', 'add_target', 'add_source', ...ON_DELETE],
];
const ON_TARGET = ['pre_configure_target', 'post_configure_target', 'add_source', 'remove_source'];
/** A VNF's manager runs these itself, at times that a stack's life also has. */
const ON_VNF_MANAGER = /^Vnflcm\.(instantiate|terminate|scale)(_start|_end)?$/;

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
  private readonly placed = new Map<Node, PlacedFile[]>();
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
    for (const node of writer.solved.nodes) findings.attempt(() => this.planArtifacts(node));
  }

  /** All that must be read before deployments are written. */
  get files(): SourceFile[] {
    const scripts = [...this.steps.values()].flat().flatMap(({ script }) => [script, ...script.dependencies]);
    return [...scripts, ...[...this.placed.values()].flat()];
  }

  private plan(node: Node, entity: Entity, operation: Operation): void {
    const { name, implementation } = operation;
    if (ON_VNF_MANAGER.test(name)) implementation.unsupported('an operation that runs on the orchestrator');
    if (!ORDER.includes(name)) {
      this.noteUse(
        node,
        implementation.short('primary').isMap ? undefined : implementation.short('primary').optionalText(),
      );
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
    // pre_configure_target joins the target's lifecycle, so that it runs before the target's "configure".
    const owner = name === 'pre_configure_target' && target ? target : node;
    const stem = [node.id, target?.id, name].filter(Boolean).join('_');
    const [config = '', deployment = ''] = ['config', 'deploy'].map((suffix) =>
      this.writer.hot.reserve(`${stem}_${suffix}`),
    );
    const script = scriptOf(entity, operation, this.library);
    this.noteUse(node, script.artifact);
    this.steps.get(owner)?.push({ entity, operation, script, owner, server, config, deployment, outputs: [] });
  }

  private noteUse(node: Node, artifact: string | undefined): void {
    this.usedArtifacts.set(node, [...(this.usedArtifacts.get(node) ?? []), artifact]);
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

  /** An artifact that is neither an operation's script nor an image to boot is a file for the node's server. */
  private planArtifacts(node: Node): void {
    const used = this.usedArtifacts.get(node) ?? [];
    const image = node.kind === 'server' || node.isNfv ? imageArtifactOf(node) : undefined;
    const files = [...(node.kind === 'abstract' ? [] : artifactsOf(node))]
      .filter(([name, doc]) => !used.includes(name) && doc.value !== image?.value)
      .map(([name, doc]) =>
        serverOf(node) && !serverOf(node)?.isNfv
          ? placedFileOf(node, name, doc, this.library)
          : doc.unsupported('a file for a node that runs on no Compute node'),
      );
    if (files.length > 0) this.placed.set(node, files);
  }

  artifactPath(entity: Entity, name: string, doc: Doc, asking?: object): string {
    const node = entity instanceof Requirement ? entity.source : (entity.self as Node);
    const file = this.placed.get(node)?.find(({ artifact }) => artifact === name);
    if (!file) return doc.fail(`"${node.name}" has no file artifact "${name}"`);
    if (asking && (asking as Step).server !== serverOf(node))
      doc.unsupported('get_artifact for a file on another server');
    return file.path;
  }

  private addFiles(node: Node, after: readonly string[], texts: Texts): readonly string[] {
    const { writer } = this;
    const [files, server] = [this.placed.get(node), serverOf(node)];
    if (!files || !server) return after;
    const comments = files.map(({ name, path }) => `${name.text()} goes to ${path}`);
    const content = { group: 'script', config: placingScript(files, texts) };
    const config = resource(writer.add(node, 'files_config', 'OS::Heat::SoftwareConfig', content, { comments }));
    const properties = { server: resource(writer.nameOf(server)), config };
    return [writer.add(node, 'files_deploy', 'OS::Heat::SoftwareDeployment', properties, { after })];
  }

  private outputOf(step: Step, name: string): Data {
    if (!step.outputs.some((each) => each.name === name)) step.outputs.push({ name });
    return attribute(step.deployment, name);
  }

  /** An attribute's value, as the last operation before the asking one sets it. */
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
    if (typeof text === 'string') return runnable(file, text);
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
  add(node: Node, after: readonly string[], texts: Texts): readonly string[] {
    const { writer } = this;
    let last = this.addFiles(node, after, texts);
    for (const step of this.steps.get(node) ?? []) {
      const { entity, operation, script, server, config, deployment, outputs } = step;
      const context = { ...contextOf(entity.scope, 'late', entity), reader: step };
      const inputs = Array.from(operation.inputs, ([name, doc]) => [name, evaluate(doc, context)] as const).filter(
        ([, value]) => value !== null,
      );
      const shared = { doc: operation.implementation, server };
      const isLaunched = needsLauncher(script);
      const content = isLaunched
        ? { group: 'script', outputs, config: launcherOf(script, texts) }
        : { group: script.group, outputs, config: this.textOf(script, texts.get(script.file)) };
      const values = isLaunched ? launcherInputs(script, new Map(inputs)) : new Map(inputs);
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
        input_values: values.size > 0 ? values : undefined,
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
