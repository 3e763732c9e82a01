import { Field, isRecord } from '../fields.js';
import type { Outcome } from '../programs.js';

export interface Deployment {
  readonly id: string;
  readonly name: string;
  readonly group: string;
  readonly config: unknown;
  readonly options: Field;
  readonly inputs: Readonly<Record<string, unknown>>;
  readonly outputs: readonly string[];
  /** As an executable hook gets it. */
  readonly document: unknown;
}

/** The outputs, beside `deploy_stdout`, `deploy_stderr` and `deploy_status_code`. */
export type Reply = Record<string, unknown>;

/** Heat refuses a body of a megabyte. */
const MAX_REPLY_BYTES = 950_000;

function inputOf(input: Field): Record<string, unknown> {
  const value = input.at('value').value ?? '';
  // Executable hooks put these straight into an environment.
  const mustBeText = input.at('type').value === 'String' && typeof value !== 'string';
  return {
    ...(input.value as object),
    name: input.at('name').text(),
    value: mustBeText ? JSON.stringify(value) : value,
  };
}

/** Gives nothing for a component that has no config for this action. */
export function deploymentOf(field: Field): Deployment | undefined {
  const id = field.at('id').text();
  if (!/^\w[\w.-]*$/.test(id)) field.at('id').refuse('cannot be the name of a file');
  const inputList = field.at('inputs').items().map(inputOf);
  const inputs = Object.fromEntries(inputList.map(({ name, value }) => [name, value]));
  let [group, config] = [field.at('group').optionalText() ?? '', field.at('config').value];
  if (group === 'component') {
    const whole = isRecord(config)
      ? field.at('config')
      : Field.parse(field.at('config').text(), `${field.path}.config`);
    const chosen = whole
      .at('configs')
      .items()
      .find((each) => each.at('actions').texts().includes(inputs.deploy_action));
    if (!chosen) return undefined;
    [group, config] = [chosen.at('tool').text(), chosen.at('config').value];
  }
  const options = field.at('options');
  return {
    id,
    name: field.at('name').optionalText() ?? id,
    group,
    config,
    options,
    inputs,
    outputs: field
      .at('outputs')
      .items()
      .map((output) => output.at('name').text()),
    document: { ...(field.value as object), group, config, inputs: inputList, options: options.value ?? {} },
  };
}

export function replyOf({ stdout, stderr, code }: Outcome): Reply {
  return { deploy_stdout: stdout, deploy_stderr: stderr, deploy_status_code: code };
}

export function failedReply(reason: string): Reply {
  return replyOf({ stdout: '', stderr: reason, code: 1 });
}

/** Logs lose their beginnings until it fits. Outputs are never cut: if they are too large, the deployment fails. */
export function fitted(reply: Reply): Reply {
  const fits = (each: Reply): boolean => Buffer.byteLength(JSON.stringify(each)) <= MAX_REPLY_BYTES;
  if (fits(reply)) return reply;
  for (let kept = MAX_REPLY_BYTES; kept > 0; kept = Math.floor(kept * 0.8)) {
    // Through bytes, so that half a character does not remain.
    const endOf = (log: unknown): string => Buffer.from(String(log ?? '').slice(-kept)).toString();
    const shorter = { ...reply, deploy_stdout: endOf(reply.deploy_stdout), deploy_stderr: endOf(reply.deploy_stderr) };
    if (fits(shorter)) return shorter;
  }
  return failedReply(`The outputs are larger than the limit of ${MAX_REPLY_BYTES} bytes.`);
}
