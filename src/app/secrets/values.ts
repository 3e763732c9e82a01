// Reads a stack's outputs and attributes with every secret in them marked.
import { type Instance, type Output, readAttributes, readLayout, readOutputs } from '../../engine/index.js';
import { isUnknown, mapMembers, secret, type Value } from '../../template/index.js';
import type { OpenedStack } from '../lookup.js';
import { echoesInOutputs, sentSecrets } from './echoes.js';

/** A value is unknown here only because reading it would have made something. It shows as a mask. */
const withheld = (value: Value): Value => (isUnknown(value) ? secret(null) : mapMembers(value, withheld));

/** `wanted` picks the outputs to evaluate. */
export async function markedOutputs(
  { evaluator, tree, node }: OpenedStack,
  wanted?: (key: string) => boolean,
): Promise<Output[]> {
  const outputs = await readOutputs(evaluator, node, wanted);
  const texts = echoesInOutputs(sentSecrets(tree), (await readLayout(evaluator, node)).template);
  return outputs.map((output) => ({
    ...output,
    value: texts.mark(withheld(output.value)),
    error: output.error && texts.redact(output.error),
  }));
}

/** The declared attributes, and those in `more`. */
export async function markedAttributes(
  { evaluator, tree }: OpenedStack,
  instance: Instance,
  more: readonly string[],
  onError?: (error: unknown) => void,
): Promise<Map<string, Value>> {
  const attributes = await readAttributes(evaluator, instance, more, onError);
  return new Map(Array.from(attributes, ([name, value]) => [name, sentSecrets(tree).mark(withheld(value))]));
}
