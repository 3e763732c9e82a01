// Reads CloudFormation's CreationPolicy: how many signals a resource waits for, and for how long.
import type { Expectation } from '../../plugin/index.js';
import { prop } from '../../plugin/index.js';
import type { Place, Report, Value } from '../../template/index.js';
import { conformProperties, schemasOf, toPlain } from '../../template/index.js';

const DURATION = 'PT(?:(\\d+)H)?(?:(\\d+)M)?(?:(\\d+)S)?';
const MAX_SECONDS = 43_200;

const SCHEMAS = schemasOf({
  ResourceSignal: prop
    .object('The signals to wait for.', {
      Count: prop.integer('How many.').default(1).range({ min: 0 }),
      Timeout: prop.string('How long, such as PT15M.').default('PT5M').pattern(DURATION),
    })
    .default({}),
  AutoScalingCreationPolicy: prop
    .object('For a group.', {
      MinSuccessfulInstancesPercent: prop
        .integer('The share that must succeed.')
        .default(100)
        .range({ min: 0, max: 100 }),
    })
    .default({}),
});

interface Written {
  readonly ResourceSignal?: { readonly Count?: unknown; readonly Timeout?: unknown };
  readonly AutoScalingCreationPolicy?: { readonly MinSuccessfulInstancesPercent?: unknown };
}

/** What is not known yet, in a plan, counts as its default. */
export function readCreationPolicy(value: Value, place: Place, report: Report): Expectation {
  const written = toPlain(conformProperties(SCHEMAS, value, { place, report }).values) as Written;
  const { Count, Timeout } = written.ResourceSignal ?? {};
  const percent = written.AutoScalingCreationPolicy?.MinSuccessfulInstancesPercent;
  const parts = typeof Timeout === 'string' ? new RegExp(`^${DURATION}$`).exec(Timeout)?.slice(1) : undefined;
  const seconds = parts?.reduce((sum, part) => sum * 60 + Number(part ?? 0), 0) ?? 300;
  if (seconds < 1 || seconds > MAX_SECONDS)
    report({ severity: 'error', ...place, message: 'The Timeout must be from one second to 12 hours.' });
  const count = typeof Count === 'number' ? Count : 1;
  return {
    count,
    seconds,
    tolerated: count - Math.round((count * (typeof percent === 'number' ? percent : 100)) / 100),
  };
}
