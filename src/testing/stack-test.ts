// A test of a stack: an apply and its updates on a fresh sandbox, each with what to expect.
import { fileURLToPath } from 'node:url';
import { quoted } from '../authoring/quote.js';
import { callSite, ProgramError } from '../dsl/site.js';
import type { Stack } from '../dsl/stack.js';
import type { Plugin } from '../plugin/index.js';
import { formatDiagnostic, loadInput, Refusal, type StackInput } from '../runtime/index.js';
import type { Json } from '../template/index.js';
import { type Expectation, type Outcome, type Unmet, unmetIn } from './expectations.js';
import { startSandbox, type TestSandbox } from './sandbox.js';
import { type StandIn, StandIns } from './stand-ins.js';

/** A path from the current folder, or a URL. */
export type Location = string | URL;

/** What an update leaves out stays as it was. */
export interface TestStep {
  /** A template or a program, or a stack that is already imported. */
  readonly template?: Location | Stack;
  readonly environments?: readonly Location[];
  readonly parameters?: Readonly<Record<string, Json>>;
  readonly expect?: Expectation;
}

export interface StackTest extends TestStep {
  readonly template: Location | Stack;
  /** By the names of the types that they stand in for. */
  readonly standIns?: Readonly<Record<string, StandIn>>;
  readonly plugins?: readonly Plugin[];
  readonly updates?: readonly TestStep[];
}

const NAME = 'test';
/** A stack that waits for a signal which never comes must not hold a test for an hour. */
const TIMEOUT_MINUTES = 2;

const pathOf = (location: Location): string =>
  location instanceof URL && location.protocol === 'file:' ? fileURLToPath(location) : String(location);

function errorOf({ message, diagnostics }: Refusal): Outcome['error'] {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (errors.length === 0) return { message };
  const details = errors.map((each) => formatDiagnostic(quoted(each))).join('\n');
  return { message: errors.map((each) => each.message).join('\n'), details };
}

async function apply(sandbox: TestSandbox, input: StackInput | Refusal): Promise<Outcome> {
  const { stacks } = sandbox;
  const exists = (await stacks.list()).length > 0;
  const existing = exists ? (await stacks.resources(NAME)).map(({ path }) => path) : [];
  try {
    if (input instanceof Refusal) throw input;
    const target = { input };
    const { valid, diagnostics, changes, approval } = await stacks.plan(NAME, target);
    if (!valid) throw new Refusal('invalid', '', diagnostics);
    const started = await stacks.up(NAME, target, { approval, timeoutMinutes: TIMEOUT_MINUTES });
    const { status, reason } = await sandbox.wait(started);
    const error = status.endsWith('COMPLETE') ? undefined : { message: `${status}: ${reason}` };
    return { changes, existing, outputs: (await stacks.show(NAME)).outputs, error };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { existing, outputs: exists ? (await stacks.show(NAME)).outputs : [], error: errorOf(error) };
  }
}

/** Each step's input, or why it cannot be loaded, which may be just what the step expects. */
async function inputsOf(
  steps: readonly [StackTest, ...TestStep[]],
  standIns: StandIns,
): Promise<(StackInput | Refusal)[]> {
  const inputs: (StackInput | Refusal)[] = [];
  let { template, environments = [] } = steps[0];
  for (const step of steps) {
    template = step.template ?? template;
    environments = step.environments ?? environments;
    const source = typeof template === 'string' || template instanceof URL ? pathOf(template) : template;
    try {
      const input = await standIns.addTo(await loadInput(source, environments.map(pathOf)));
      // A step's environments are whole, so one that names none has none.
      inputs.push({ ...input, parameters: step.parameters, dropEnvironment: true });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      inputs.push(error);
    }
  }
  return inputs;
}

/** What the first step to miss an expectation missed. Paths start at the test. */
export async function unmetBy(test: StackTest): Promise<Unmet[]> {
  const standIns = new StandIns(test.standIns);
  const steps = [test, ...(test.updates ?? [])] as const;
  const inputs = await inputsOf(steps, standIns);
  const fakes = standIns.pluginFor(inputs.flatMap((input) => (input instanceof Refusal ? [] : input)));
  await using sandbox = await startSandbox({ plugins: [...(test.plugins ?? []), fakes] });
  for (const [index, input] of inputs.entries()) {
    const outcome = await apply(sandbox, input);
    const unmet = Array.from(unmetIn(steps[index]?.expect ?? {}, outcome), ({ path, message }) => ({
      path: [...(index === 0 ? [] : ['updates', index - 1]), 'expect', ...path],
      message: index === 0 ? message : `Update ${index}: ${message}`,
    }));
    if (unmet.length > 0) return unmet;
  }
  return [];
}

/** Applies a stack and then its updates on a fresh sandbox. Throws at the first that is not as expected. */
export async function checkStack(test: StackTest): Promise<void> {
  const site = callSite();
  const unmet = await unmetBy(test);
  if (unmet.length > 0) throw new ProgramError(unmet.map(({ message }) => message).join('\n'), site);
}

export type Tests = Readonly<Record<string, () => unknown>>;

/** What a `*.test.ts` exports as its default for `convect test`: functions, by name, that throw when they fail. */
export const defineTests = (tests: Tests): Tests => tests;
