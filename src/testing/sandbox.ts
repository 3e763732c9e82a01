import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { SANDBOX } from '../clouds/clouds.js';
import type { Plugin } from '../plugin/index.js';
import { Runtime } from '../runtime/index.js';
import { type SandboxCloud, type SandboxOptions, type SandboxUser, startSandboxCloud } from '../sandbox/index.js';
import { scratchFolder, TestCloud, type TestTemplate, testInput } from './cloud.js';

export interface SpawnedCommand {
  readonly finished: Promise<{ code: number | null; stdout: string; stderr: string }>;
  /** Resolves once the process has ended. */
  kill(signal: NodeJS.Signals): SpawnedCommand['finished'];
}

const USERS: readonly SandboxUser[] = ['colleague', 'other', 'admin'];

/** A fresh sandbox cloud, and an engine on it. Its clouds.yaml has `sandbox`, `sandbox-admin` and so on. */
export class TestSandbox extends TestCloud {
  constructor(
    runtime: Runtime,
    /** For delays, faults and the log of calls. */
    readonly cloud: SandboxCloud,
    /** The variables with which another process reaches this sandbox and this state. */
    readonly env: Readonly<Record<string, string>>,
    cloudName: string,
  ) {
    super(runtime, cloudName);
  }

  async list(collection: string): Promise<Record<string, unknown>[]> {
    return this.cloud.list(collection);
  }

  /** The cloud carries out the next such call, but its reply never arrives. Resolves when that has happened. */
  holdReply(method: string, pathEnd: string): Promise<void> {
    return new Promise((resolve) => {
      const remove = this.cloud.intercept(async (request, proceed) => {
        if (request.method !== method || !request.path.endsWith(pathEnd)) return proceed();
        remove();
        await proceed();
        resolve();
        return new Promise<never>(() => {});
      });
    });
  }

  /** Runs the `convect` command in a process of its own, in the state folder. */
  spawn(...args: string[]): SpawnedCommand {
    const command = join(dirname(createRequire(import.meta.url).resolve('convect/package.json')), 'bin/convect.js');
    const env = { PATH: process.env.PATH, ...this.env };
    const child = spawn(process.execPath, [command, ...args], {
      env,
      cwd: this.runtime.folder,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        output[stream] += text;
      });
    }
    const finished: SpawnedCommand['finished'] = new Promise((resolve) =>
      child.on('close', (code) => resolve({ code, ...output })),
    );
    return {
      finished,
      kill(signal) {
        child.kill(signal);
        return finished;
      },
    };
  }

  /** Writes a file for a spawned command to read. */
  write(name: string, template: TestTemplate): string {
    writeFileSync(join(this.runtime.folder, name), testInput(template).files['template.yaml'] ?? '');
    return name;
  }

  spawnUp(name: string, template: TestTemplate, ...flags: string[]): SpawnedCommand {
    return this.spawn('up', name, this.write(`${name}.yaml`, template), '--yes', ...flags);
  }

  override async close(): Promise<void> {
    await this.forget();
    await this.cloud.close();
  }
}

export interface TestSandboxOptions extends Omit<SandboxOptions, 'file'> {
  readonly plugins?: readonly Plugin[];
  /** Who the stacks belong to; by default `demo`. */
  readonly user?: SandboxUser;
}

export async function startSandbox({
  plugins,
  user = 'demo',
  ...options
}: TestSandboxOptions = {}): Promise<TestSandbox> {
  const cloud = await startSandboxCloud({ ...options, file: ':memory:' });
  const state = scratchFolder();
  // A test must leave no token in the user's cache.
  const entryOf = (name?: SandboxUser): object => ({ ...cloud.cloudConfig(name), keep_token: false });
  const others = USERS.map((name) => [`${SANDBOX}-${name}`, entryOf(name)]);
  const file = join(state, 'clouds.yaml');
  writeFileSync(file, JSON.stringify({ clouds: { [SANDBOX]: entryOf(), ...Object.fromEntries(others) } }));
  const cloudName = user === 'demo' ? SANDBOX : `${SANDBOX}-${user}`;
  const env = { OS_CLIENT_CONFIG_FILE: file, OS_CLOUD: cloudName, CONVECT_STATE: state };
  return new TestSandbox(await Runtime.open({ state, plugins, env }), cloud, env, cloudName);
}
