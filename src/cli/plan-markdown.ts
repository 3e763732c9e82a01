// A plan as a pull request's comment. All that came from a user or a cloud is in code spans.

import type { ChangeReport } from '../runtime/index.js';
import type { Diagnostic } from '../template/index.js';
import { inlineCode } from '../template/syntax/markdown.js';
import { printable } from './output.js';
import type { ShownPlan } from './plan-text.js';
import {
  effectText,
  IMPACT_WORDS,
  keptText,
  POSSIBLY,
  planSummary,
  propertyText,
  stackChangeText,
} from './plan-text.js';

/** GitHub takes 65,536 characters. The rest is room for what a pipeline adds. */
export const MAX_MARKDOWN_BYTES = 60_000;
const MAX_SPAN_LENGTH = 500;
const CLOSING_BYTES = 200;

/** What destroys comes first, so it is the last to be left out. */
const HEADINGS = {
  replace: '⚠️ Replace',
  delete: '⚠️ Delete',
  update: 'Update in place',
  create: 'Create',
  keep: 'Keep in the cloud',
  forget: 'Forget',
} as const;

interface Item {
  readonly heading: string;
  readonly line: string;
  readonly details: readonly string[];
}

const code = (text: string): string =>
  inlineCode(printable(text.length > MAX_SPAN_LENGTH ? `${text.slice(0, MAX_SPAN_LENGTH)}…` : text));

function itemOf(change: ChangeReport): Item {
  const { path, type, action, certain, reason, properties, origin, impact, effect } = change;
  const cost = impact && effect && `**${IMPACT_WORDS[impact]}** ${code(effectText(change))}`;
  const notes = [cost, !certain && POSSIBLY, reason && code(reason), origin && `From ${code(origin)}.`];
  return {
    heading: HEADINGS[action],
    line: [`- ${code(path)} (${code(type)})`, ...notes.filter(Boolean)].join(' '),
    details: properties.map(
      (each) => `  - ${code(propertyText(each, action === 'create'))}${each.replaces ? ' **forces replacement**' : ''}`,
    ),
  };
}

const problemItem = ({ severity, file, line, message }: Diagnostic): Item => ({
  heading: severity === 'error' ? '❌ Errors' : 'Warnings',
  line: `- ${code(`${file}:${line}`)} ${code(message)}`,
  details: [],
});

/** Every item gets its line before any gets its details. */
function fitted(title: string, items: readonly Item[]): string {
  let room = MAX_MARKDOWN_BYTES - CLOSING_BYTES - Buffer.byteLength(title);
  const fits = (text: string): boolean => {
    room -= Buffer.byteLength(text) + 1;
    return room >= 0;
  };
  const heads = items.map(({ heading, line }, index) =>
    heading === items[index - 1]?.heading ? line : `\n#### ${heading}\n\n${line}`,
  );
  const shown = heads.filter(fits);
  const lines = shown.flatMap((head, index) => [head, ...(items[index]?.details.filter(fits) ?? [])]);
  const missing = shown.length < items.length ? `${items.length - shown.length} more entries, and all` : 'some';
  const closing =
    room < 0 ? [`\n_Left out to fit: ${missing} properties. Run \`convect plan\` to see everything._`] : [];
  return [title, ...lines, ...closing].join('\n');
}

/** With no plan, the diagnostics say why. */
export function planMarkdown(name: string, plan: ShownPlan | undefined, diagnostics: readonly Diagnostic[]): string {
  const problems = (severity: Diagnostic['severity']): Item[] =>
    diagnostics.filter((each) => each.severity === severity).map(problemItem);
  const ordered = Object.keys(HEADINGS).flatMap(
    (action) => plan?.changes.filter((each) => each.action === action) ?? [],
  );
  const others = [
    ...(plan?.stack_changes.map((change) => `${change.action} ${stackChangeText(change)}`) ?? []),
    plan && keptText(plan),
  ].flatMap((text): Item[] => (text ? [{ heading: 'The stack', line: `- ${code(text)}`, details: [] }] : []));
  const title = `### Stack ${code(name)}\n\n**${plan ? planSummary(plan) : 'There is no plan.'}**`;
  return fitted(title, [...problems('error'), ...ordered.map(itemOf), ...others, ...problems('warning')]);
}
