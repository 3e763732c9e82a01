import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inReadingOrder, runnerFor } from '../app/index.js';
import type { Variables } from '../clouds/clouds.js';
import { isStack } from '../dsl/stack.js';
import type { Session } from '../openstack/index.js';
import type { Plugin } from '../plugin/index.js';
import {
  type ChangeReport,
  follow,
  loadInput,
  localAccess,
  type PlanReport,
  Refusal,
  Runtime,
  type StackInput,
  Stacks,
  type Started,
  type UpOptions,
} from '../runtime/index.js';
import type { Json } from '../template/index.js';

/** YAML or JSON text, the document itself, or for `plan`, `changes` and `up` a stack of `convect/dsl`. */
export type TestTemplate = string | object;

export interface TestOptions extends UpOptions {
  readonly parameters?: Readonly<Record<string, Json>>;
  readonly files?: Readonly<Record<string, TestTemplate>>;
  readonly environment?: TestTemplate;
}

export interface TestStack {
  readonly id: string;
  readonly status: string;
  readonly reason: string;
  /** An output that cannot be evaluated is an `Error`. */
  readonly outputs: Readonly<Record<string, unknown>>;
  readonly resources: readonly {
    path: string;
    type: string;
    status: string;
    reason: string;
    physicalId: string | null;
  }[];
  /** Throws if there is none at that path. */
  resource(path: string): TestStack['resources'][number];
}

const textOf = (template: TestTemplate): string =>
  typeof template === 'string' ? template : JSON.stringify(template, null, 2);

export function testInput(
  template: TestTemplate,
  { parameters, files = {}, environment }: TestOptions = {},
): StackInput {
  const all = { ...files, 'template.yaml': template, ...(environment && { 'environment.yaml': environment }) };
  const texts = Object.fromEntries(Object.entries(all).map(([name, file]) => [name, textOf(file)]));
  return { template: 'template.yaml', environments: environment ? ['environment.yaml'] : [], files: texts, parameters };
}

async function inputFor(template: TestTemplate, options?: TestOptions): Promise<StackInput> {
  if (!isStack(template)) return testInput(template, options);
  const [made, given] = [await loadInput(template), testInput('', options)];
  return { ...given, template: made.template, links: made.links, files: { ...given.files, ...made.files } };
}

export const scratchFolder = (): string => mkdtempSync(join(tmpdir(), 'convect-test-'));

/** An engine with state of its own, on one cloud. */
export class TestCloud implements AsyncDisposable {
  /** Every command, for what the methods here do not cover. */
  readonly stacks: Stacks;

  constructor(
    readonly runtime: Runtime,
    readonly cloudName: string,
  ) {
    this.stacks = new Stacks(runtime, localAccess(runtime, cloudName));
  }

  /** The same login that stacks use, to look at the cloud or change it by hand. */
  session(): Promise<Session> {
    return this.runtime.clouds.session({ kind: 'named', name: this.cloudName });
  }

  async plan(name: string, template: TestTemplate, options?: TestOptions): Promise<PlanReport> {
    return this.stacks.plan(name, { input: await inputFor(template, options) });
  }

  /** The changes of a plan. Throws if the template is invalid. */
  async changes(name: string, template: TestTemplate, options?: TestOptions): Promise<readonly ChangeReport[]> {
    const { valid, diagnostics, changes } = await this.plan(name, template, options);
    if (!valid) throw new Refusal('invalid', diagnostics.map(({ message }) => message).join('\n'), diagnostics);
    return changes;
  }

  /** Plans, applies that plan and waits. Throws if the template is invalid; a failed apply shows in `status`. */
  async up(name: string, template: TestTemplate, options: TestOptions = {}): Promise<TestStack> {
    const target = { input: await inputFor(template, options) };
    const { approval } = await this.stacks.plan(name, target);
    return this.wait(await this.stacks.up(name, target, { approval, ...options }));
  }

  async down(name: string): Promise<TestStack> {
    return this.wait(await this.stacks.down(name));
  }

  async wait(started: Started): Promise<TestStack> {
    await this.runtime.idle(started.id);
    await follow(this.stacks, started);
    return this.show(started.id);
  }

  async show(name: string): Promise<TestStack> {
    const { id, status, reason, outputs } = await this.stacks.show(name);
    const resources = (await this.stacks.resources(id)).map((resource) => ({
      ...resource,
      physicalId: resource.physical_id,
    }));
    return {
      id,
      status,
      reason,
      outputs: Object.fromEntries(
        outputs.map(({ key, json, error }) => [key, error ? new Error(error) : JSON.parse(json)]),
      ),
      resources,
      resource(path) {
        const found = resources.find((resource) => resource.path === path);
        if (!found) throw new Error(`The stack ${name} has no resource "${path}". It is ${status}: ${reason}`);
        return found;
      },
    };
  }

  /** Deletes the stacks that are left, and then the state. */
  async close(): Promise<void> {
    const reads = new Map<string, string[]>();
    const left = await this.stacks.list();
    for (const { name } of left) reads.set(name, left.length > 1 ? await this.stacks.stacksRead(name) : []);
    for (const name of inReadingOrder(reads).reverse()) {
      // A test's protection ends with the test, or its resources would stay in the cloud with no record.
      const { resources } = await this.stacks.protect(name, [], false);
      if (resources.length > 0) await this.stacks.protect(name, resources, false);
      await runnerFor(this.runtime, localAccess(this.runtime))('dropTemplateProtection', { stack: name });
      await this.down(name);
    }
    await this.forget();
  }

  protected async forget(): Promise<void> {
    await this.runtime.close();
    rmSync(this.runtime.folder, { recursive: true, force: true });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/** A cloud of clouds.yaml. */
export async function useCloud(
  name: string,
  options: { plugins?: readonly Plugin[]; env?: Variables } = {},
): Promise<TestCloud> {
  // A test must never write to the database that the user's own stacks are in.
  const env = { ...(options.env ?? process.env), CONVECT_DB: undefined };
  return new TestCloud(await Runtime.open({ ...options, env, state: scratchFolder() }), name);
}
