// Waiting for a number of guests to report: what wait conditions and creation policies share.
import type { Json } from '../template/values/value.js';
import type { Context, Pace } from './context.js';

export type GuestReport = {
  readonly id: string;
  readonly status: 'SUCCESS' | 'FAILURE';
  readonly reason: string;
  readonly data: Json;
};

export interface Expectation {
  readonly count: number;
  readonly seconds: number;
  /** How many of `count` may be failures. */
  readonly tolerated?: number;
}

/** Its message quotes what guests sent, which may be their output. */
export class GuestFailure extends Error {}

/** @limit Signals: Characters of one signal to a wait condition's handle */
const MAX_REPORT_CHARACTERS = 65_536;
/** @limit Signals: Characters of all signals to one handle */
const MAX_TOTAL_CHARACTERS = 4 * 2 ** 20;
const MAX_NAMED = 20;

export const isJsonMap = (value: Json | undefined): value is Record<string, Json> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Reads a signal as `status`, `reason`, `id` and `data`, under the names that `members` gives them. */
export function readReport(payload: Json, number: number, members = ['status', 'reason', 'id', 'data']): GuestReport {
  const given = payload ?? {};
  if (!isJsonMap(given)) throw new Error('A signal must be a JSON object.');
  const stray = Object.keys(given).find((name) => !members.includes(name));
  if (stray !== undefined) throw new Error(`A signal holds ${members.join(', ')}, and no "${stray.slice(0, 100)}".`);
  if (JSON.stringify(given).length > MAX_REPORT_CHARACTERS)
    throw new Error(`A signal to a wait holds at most ${MAX_REPORT_CHARACTERS} characters.`);
  const [status = 'SUCCESS', reason = `Signal ${number} received`, id = number, data = null] = members.map(
    (name) => given[name],
  );
  if (status !== 'SUCCESS' && status !== 'FAILURE') throw new Error(`"${members[0]}" must be SUCCESS or FAILURE.`);
  if (typeof id === 'object') throw new Error(`"${members[2]}" must be text or a number.`);
  return { id: String(id), status, reason: typeof reason === 'string' ? reason : JSON.stringify(reason), data };
}

export const AWS_REPORT_MEMBERS = ['Status', 'Reason', 'UniqueId', 'Data'];

/** A repeated id overwrites. */
export function withReport(earlier: readonly GuestReport[], report: GuestReport): GuestReport[] {
  const all = [...earlier.filter(({ id }) => id !== report.id), report];
  if (JSON.stringify(all).length > MAX_TOTAL_CHARACTERS)
    throw new Error(`The signals to one wait hold at most ${MAX_TOTAL_CHARACTERS} characters together.`);
  return all;
}

export const reportEvent = ({ status, reason }: GuestReport): string => `status:${status} reason:${reason}`;

export const successes = (count: number): GuestReport[] =>
  Array.from({ length: count }, (_, index) => readReport(null, index + 1));

function senders(reports: readonly GuestReport[]): string {
  const named = reports.slice(0, MAX_NAMED).map(({ id, reason }) => `${id} (${reason.slice(0, 1000)})`);
  return [...named, ...(reports.length > MAX_NAMED ? [`${reports.length - MAX_NAMED} more`] : [])].join(', ');
}

export const GUEST_PACE: Pace = { shortestMs: 1024, patienceMs: 4096 };

/** The time runs from `since`, so a restart does not lengthen it. */
export async function awaitReports(
  context: Pick<Context<unknown>, 'waitFor'>,
  { count, seconds, tolerated = 0 }: Expectation,
  since: number,
  read: () => Promise<readonly GuestReport[]>,
): Promise<readonly GuestReport[]> {
  return context.waitFor(
    count === 1 ? 'a signal' : `${count} signals`,
    async () => {
      const reports = await read();
      const failed = reports.filter(({ status }) => status === 'FAILURE');
      if (failed.length > tolerated) throw new GuestFailure(`A failure was signalled by ${senders(failed)}.`);
      if (reports.length >= count) return reports;
      if (Date.now() < since + seconds * 1000) return undefined;
      if (tolerated > 0 && reports.length - failed.length >= count - tolerated) return reports;
      const from = reports.length > 0 ? `, from ${senders(reports)}` : '';
      throw new GuestFailure(`Timed out after ${seconds} seconds: ${reports.length} of ${count} received${from}.`);
    },
    GUEST_PACE,
  );
}
