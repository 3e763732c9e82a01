import type { PlanReport, StackChangeReport } from '../app/index.js';
import { NOT_KNOWN } from '../app/index.js';
import type { ChangeReport, PropertyReport } from '../runtime/index.js';
import { type Json, MASK } from '../template/index.js';
import { counted, paint, printable } from './output.js';

const MAX_VALUE_WIDTH = 100;
const CONTEXT_WIDTH = 20;
const MARKS = {
  create: ['+', 'green'],
  update: ['~', 'yellow'],
  replace: ['±', 'red'],
  delete: ['-', 'red'],
  keep: ['=', 'cyan'],
  forget: ['·', 'cyan'],
} as const;
export const IMPACT_WORDS = { data: 'Loses data.', downtime: 'Interrupts service.' } as const;

/** The parts of a plan that are shown. */
export type ShownPlan = Pick<PlanReport, 'changes' | 'stack_changes' | 'kept'>;

export const POSSIBLY = 'Possibly: it depends on values known after apply.';

const textOf = (value: Json | undefined): string =>
  value === undefined ? '(not set)' : value === NOT_KNOWN || value === MASK ? value : JSON.stringify(value);

function excerpt(text: string, from: number): string {
  const start = text.length > MAX_VALUE_WIDTH ? Math.max(0, from - CONTEXT_WIDTH) : 0;
  return `${start > 0 ? '…' : ''}${text.slice(start, start + MAX_VALUE_WIDTH)}${text.length > start + MAX_VALUE_WIDTH ? '…' : ''}`;
}

export function propertyText(
  { name, named, ...sent }: Omit<PropertyReport, 'known' | 'replaces'>,
  isNew: boolean,
): string {
  const { before, after } = named ?? sent;
  const [old, next] = [textOf(before), textOf(after)];
  if (isNew) return `${name}: ${excerpt(next, 0)}`;
  // A long value is shown from where it starts to differ.
  let same = 0;
  while (same < old.length && old[same] === next[same]) same++;
  return `${name}: ${excerpt(old, same)} → ${excerpt(next, same)}`;
}

export const hasChanges = ({ changes, stack_changes }: ShownPlan): boolean => changes.length + stack_changes.length > 0;

/** How many resources and snapshots lose data. One that only holds others is not counted beside those. */
export const lossCount = ({ changes, stack_changes }: ShownPlan): number =>
  changes.filter(({ impact, effect }) => impact === 'data' && effect).length +
  stack_changes.filter(({ impact }) => impact === 'data').length;

export function planSummary(plan: ShownPlan): string {
  if (!hasChanges(plan)) return 'No changes.';
  const parts = Object.keys(MARKS).flatMap((action) => {
    const { length } = plan.changes.filter((change) => change.action === action);
    return length > 0 ? `${length} to ${action}` : [];
  });
  const losses = lossCount(plan);
  const warning = losses > 0 ? ` ${counted(losses, 'change')} ${losses === 1 ? 'loses' : 'lose'} data.` : '';
  return `Plan: ${parts.join(', ') || `no resource changes, and ${counted(plan.stack_changes.length, 'other change')}`}.${warning}`;
}

export function stackChangeText({ kind, name, action, before, after }: StackChangeReport): string {
  const subject = kind === 'description' ? kind : `${kind.replace('_', ' ')} ${name}`;
  if (before === undefined && after === undefined) return subject;
  return propertyText({ name: subject, before, after: action === 'delete' ? before : after }, action !== 'update');
}

/** What a change costs, and what else goes with it. Empty if it costs nothing. */
export function effectText({ effect, cascades = [] }: ChangeReport): string {
  const taken = cascades.map(({ noun, physicalId }) => `the ${noun} ${physicalId}`).join(', ');
  return [effect, taken && `Deleted with it: ${taken}.`].filter(Boolean).join(' ');
}

export function keptText({ kept: { parameters, environments } }: ShownPlan): string {
  const parts = [
    environments.length > 0 &&
      `the ${environments.length === 1 ? 'environment' : 'environments'} ${environments.join(', ')}`,
    parameters.length > 0 && `the ${parameters.length === 1 ? 'parameter' : 'parameters'} ${parameters.join(', ')}`,
  ].filter(Boolean);
  return parts.length > 0 ? `Kept from the stack's state: ${parts.join('; ')}.` : '';
}

function heading(action: keyof typeof MARKS, subject: string, stream: NodeJS.WriteStream): string {
  const [mark, colour] = MARKS[action];
  return `${paint(colour, `${mark} ${action.padEnd(7)}`, stream)} ${printable(subject)}`;
}

function changeLines(change: ChangeReport, stream: NodeJS.WriteStream, brief: boolean): string[] {
  const { path, type, action, certain, reason, properties, origin, impact, effect } = change;
  const isNew = action === 'create';
  const notes = [!certain && POSSIBLY, reason, origin && `From ${origin}.`].filter(Boolean).join(' ');
  const head = `${heading(action, `${path} (${type})`, stream)}  ${paint('dim', printable(notes), stream)}`;
  const cost = impact && effect ? [`${IMPACT_WORDS[impact]} ${printable(effectText(change))}`] : [];
  const details = (isNew && brief ? [] : properties).map(
    (property) =>
      printable(propertyText(property, isNew)) +
      (property.replaces ? paint('red', '  (forces replacement)', stream) : ''),
  );
  const painted = cost.map((text) => paint(impact === 'data' ? 'red' : 'yellow', `! ${text}`, stream));
  return [head.trimEnd(), ...[...painted, ...details].map((line) => `      ${line}`)];
}

/** With `brief`, what is only created is listed without its properties. */
export function planText(plan: ShownPlan, stream: NodeJS.WriteStream, { brief = false } = {}): string {
  const lines = [
    ...plan.changes.flatMap((change) => changeLines(change, stream, brief)),
    ...plan.stack_changes.map((change) => {
      const cost = change.impact ? `  ${paint('red', IMPACT_WORDS[change.impact], stream)}` : '';
      return heading(change.action, stackChangeText(change), stream) + cost;
    }),
  ];
  const closing = [printable(keptText(plan)), planSummary(plan)].filter(Boolean);
  return [...lines, ...(lines.length > 0 ? [''] : []), ...closing].join('\n');
}
