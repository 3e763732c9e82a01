// What the checks of the corpus share.
import { fileURLToPath } from 'node:url';
import { loadInput } from '../dist/index.js';

export const CORPUS = fileURLToPath(new URL('../../shared/corpus/', import.meta.url));

/** Types of guests and scaling. A template whose only fault is that one of these does not exist yet is not judged. */
const AWAITED =
  /\b(AWS::[\w:]+|OS::Heat::(\w*WaitCondition\w*|SwiftSignal\w*|(Software|Structured)(Deployment\w*|Component)|StructuredConfig|DeployedServer|AccessPolicy|AutoScalingGroup|InstanceGroup|ScalingPolicy))\b/;

async function noFetch(url) {
  throw new Error(`${url} is not fetched here.`);
}

export const load = (template, environment) =>
  loadInput(CORPUS + template, environment ? [CORPUS + environment] : [], noFetch);

export const errorsIn = (diagnostics) => diagnostics.filter(({ severity }) => severity === 'error');

export function awaitedType({ message }) {
  return /resource type/i.test(message) ? AWAITED.exec(message)?.[1] : undefined;
}

export const describe = ({ file = '', line, message }) => `${file.replace(CORPUS, '')}:${line}: ${message}`;
