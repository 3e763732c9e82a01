// How a stack and its outputs are printed.
import { SANDBOX } from '../clouds/clouds.js';
import type { OutputReport, StackDetails } from '../runtime/index.js';
import { parseJson, type Value } from '../template/index.js';
import { paintStatus, print, printable } from './output.js';

export function outputValues(outputs: readonly OutputReport[]): Map<string, Value> {
  return new Map(outputs.map(({ key, json }) => [key, parseJson(json)]));
}

export function stackJson({ name, id, status, outputs, ...rest }: StackDetails): object {
  const errors = outputs.flatMap(({ key, error }) => (error === undefined ? [] : [[key, error] as const]));
  return {
    name,
    id,
    status,
    outputs: outputValues(outputs),
    ...(errors.length > 0 && { output_errors: new Map(errors) }),
    ...rest,
  };
}

/** Text as it is, anything else as JSON. */
export const outputText = ({ json }: OutputReport): string => (json.startsWith('"') ? JSON.parse(json) : json);

export function printOutputs(outputs: readonly OutputReport[], indent = ''): void {
  for (const output of outputs)
    print(printable(`${indent}${output.key}: ${output.error ? `(error) ${output.error}` : outputText(output)}`));
}

export function printOutcome({ name, status, cloud, outputs }: StackDetails): void {
  print(`${name}: ${paintStatus(status)}${cloud === SANDBOX ? ' (in the sandbox, a simulated cloud)' : ''}`);
  if (outputs.length > 0) print('Outputs:');
  printOutputs(outputs, '  ');
}
