// What the other thread does with a job.
import { compilePattern } from './constraints/pattern.js';
import { Fault } from './diagnostics/fault.js';
import { readYaml } from './syntax/document.js';
import { findDiagnostics } from './syntax/locate.js';
import type { Value } from './values/value.js';
import type { JobName, JobReply } from './work/offload.js';
import { type Parcel, pack, unpack } from './work/parcel.js';
import { atOnce } from './work/slices.js';
import { startStopwatch } from './work/stopwatch.js';
import { evaluateYaql } from './yaql/index.js';

const JOBS: Record<JobName, (text: string, more: Value) => Value> = {
  yaml: readYaml,
  yaql: evaluateYaql,
  locate: (problems, files) => JSON.stringify(findDiagnostics(JSON.parse(problems), files as Map<string, string>)),
  pattern: (source, text) => compilePattern(source).spans(text as string),
};

export function runJob(name: JobName, input: Parcel): JobReply {
  const worked = startStopwatch();
  try {
    const [text, more] = atOnce(unpack(input)) as [string, Value];
    return { result: atOnce(pack(JOBS[name](text, more))), milliseconds: worked() };
  } catch (error) {
    const fault = error instanceof Fault ? error : new Fault((error as Error).message);
    const { message, discreetMessage, suggestion, about } = fault;
    return { message, discreetMessage, suggestion, about, milliseconds: worked() };
  }
}
