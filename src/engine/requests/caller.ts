import type { StackSummary } from '../../store/index.js';
import type { Json } from '../../template/index.js';
import { Evaluator, type EvaluatorOptions } from '../evaluate/evaluator.js';
import type { Answers } from '../model/answers.js';
import type { WatchableCloud } from '../model/tracing.js';
import type { Supervisor } from '../ownership/supervisor.js';

/** Who makes a request, with a way to the cloud as that user. */
export interface Caller {
  readonly projectId: string;
  readonly userId: string;
  readonly userName: string;
  readonly region?: string;
  /** For plans and reads, which end with the request. */
  readonly cloud: WatchableCloud;
  /** For an operation, which outlives the request. It is asked for only when one starts. */
  credential(stackId: string): Promise<Json>;
  /** Recorded on a new stack: the cloud that it belongs to. */
  readonly home: Json;
}

interface ReadOptions extends Pick<EvaluatorOptions, 'makesNothing'> {
  /** One list of a collection serves all its reads. */
  readonly keepsLists?: boolean;
  readonly answers?: Answers;
}

/** Evaluates a stack's tree, or with no stack a new one, through the caller's cloud. It is for reading only. */
export async function evaluatorFor(
  supervisor: Supervisor,
  { cloud, region, ...caller }: Caller,
  stack?: Pick<StackSummary, 'rootId' | 'projectId'>,
  { makesNothing, keepsLists, answers }: ReadOptions = {},
): Promise<Evaluator> {
  const tree = stack && (await supervisor.trees.read(stack.rootId));
  const { projectId } = stack ?? caller;
  return new Evaluator({
    catalog: supervisor.catalog,
    services: supervisor,
    cloud: cloud.watchedBy({ beforeChange() {}, lists: keepsLists ? new Map() : undefined, once: answers?.once }),
    tree,
    projectId,
    region,
    makesNothing,
  });
}
