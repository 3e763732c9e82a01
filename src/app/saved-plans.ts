// A saved plan is a JSON document. Its report can be read by anyone. What it takes to apply the plan is encrypted with a
// key that derives from the state's, and that part also vouches for the report.
import type { Home } from '../clouds/clouds.js';
import { type Approval, type Plan, Refusal } from '../engine/index.js';
import { Cipher } from '../store/cipher.js';
import type { Keys, StackSummary } from '../store/index.js';
import { isUnknown, mapMembers, reveal, stringifyJson, type Value } from '../template/index.js';
import type { PlanTarget } from './goals/targets.js';
import { NOT_KNOWN, type PlanReport } from './reports/reports.js';

const FORMAT = 'convect-plan';
const VERSION = 1;

export type Settings = Partial<Pick<StackSummary, 'tags' | 'timeoutMinutes' | 'rollback'>>;
export type SavedReport = Pick<PlanReport, 'changes' | 'stack_changes' | 'kept' | 'diagnostics'>;

/** The encrypted part. */
export interface Intent {
  readonly target: PlanTarget;
  readonly settings: Settings;
  readonly approval: Approval;
  readonly home: Home;
  /** The project in the state. A service without Keystone has its own name for that of `home`. */
  readonly projectId: string;
  /** As `effectsOf` gives them. */
  readonly effects: string;
}

export interface SavedPlan extends Intent {
  readonly report: SavedReport;
}

const cipherOf = (keys: Keys): Cipher => new Cipher(Buffer.from(keys.derive('saved plans'), 'hex'));
const stateOf = (keys: Keys): string => keys.fingerprint('the state of a saved plan');

/** A fingerprint of all that a plan would do to resources, secret values included. */
export function effectsOf(keys: Keys, { changes }: Plan): string {
  const known = (value: Value): Value => (isUnknown(value) ? NOT_KNOWN : mapMembers(value, known));
  const effects = changes.map(({ path, type, action, impact, properties }) =>
    stringifyJson([
      path,
      type,
      action,
      impact,
      properties.map(({ name, after }) => [name, known(reveal(after ?? null))]),
    ]),
  );
  return keys.fingerprint(effects.sort().join('\n'));
}

export function writePlan(keys: Keys, stack: string, report: SavedReport, intent: Intent): string {
  const shown = { format: FORMAT, version: VERSION, stack, state: stateOf(keys), plan: report };
  const sealed = cipherOf(keys).seal(JSON.stringify({ ...intent, shown: keys.fingerprint(JSON.stringify(shown)) }));
  return `${JSON.stringify({ ...shown, sealed }, null, 2)}\n`;
}

const refused = (why: string): Refusal => new Refusal('invalid', `${why} Nothing was changed.`);

function parsed(text: string): { [member: string]: unknown; sealed?: unknown } {
  try {
    return { ...JSON.parse(text) };
  } catch {
    throw refused('The plan file is damaged, or is no saved plan: it is not JSON.');
  }
}

export function readPlan(keys: Keys, stack: string, text: string): SavedPlan {
  const { sealed, ...shown } = parsed(text);
  if (shown.format !== FORMAT) throw refused('The file is no saved plan. "plan --out FILE" writes one.');
  if (shown.version !== VERSION) throw refused('Another release of Convect wrote this plan. Plan again.');
  const cipher = cipherOf(keys);
  const opened = typeof sealed === 'string' && cipher.canOpen(sealed) ? JSON.parse(cipher.open(sealed)) : undefined;
  if (!opened && shown.state !== stateOf(keys))
    throw refused('The plan is foreign: it was made with another state, or through another service.');
  if (!opened) throw refused('The plan file is damaged: its encrypted part does not open.');
  if (opened.shown !== keys.fingerprint(JSON.stringify(shown)))
    throw refused('The plan file was edited after it was made.');
  if (shown.stack !== stack)
    throw refused(`The plan is foreign: it is for the stack ${shown.stack}, not for ${stack}.`);
  const approval = { ...opened.approval, savedPlan: keys.fingerprint(sealed as string) };
  return { ...opened, approval, report: shown.plan };
}
