// Which resources a stack has, what their types are and in what order they come: all that needs no evaluation.

import { MISSING_TARGET } from '../../template/expressions/references.js';
import {
  type Expression,
  inSlices,
  isEnabled,
  isUnknown,
  type Place,
  type Reference,
  type Report,
  type ResourceDefinition,
  referencesOf,
  type Scope,
  suggest,
  UNKNOWN,
} from '../../template/index.js';
import { findCircle, Graph } from '../model/graph.js';
import { type Layout, placeOfMember } from '../model/layout.js';
import { standInScope } from '../model/scope.js';
import type { TimeSlicer } from '../model/time-slicer.js';
import type { Catalog } from '../types/catalog.js';
import { providesAttribute } from '../types/provider.js';
import { type ResolvedType, resolveType } from '../types/resolve-type.js';
import type { Entry, Outline } from './entry.js';
import { withImplicitOrder } from './implicit-order.js';
import { sharedOutline } from './shared-outline.js';

const SWITCHED_OFF = 'switched-off';

/** The code of a wrong reference that Heat finds only when it evaluates it. In an output, that output fails alone. */
export const SPOILS_OUTPUT = 'late-reference';

const NONE: readonly string[] = [];

/** The attribute that every resource has. */
export const SHOW = 'show';

function hasAttribute({ known: { handlers }, template }: ResolvedType, name: string): boolean {
  if (name === SHOW || handlers.open || Object.hasOwn(handlers.attributes ?? {}, name)) return true;
  if (template) return providesAttribute(template, name);
  return handlers.composite ? (handlers.composite.hasAttribute?.(name) ?? true) : handlers.otherAttribute !== undefined;
}

/** Gives the references that lead to a resource of the stack, and reports the rest. */
export function checkedReferences(
  expression: Expression | undefined,
  scope: Scope,
  outline: Outline,
  report: Report,
): Reference[] {
  if (!expression || expression.kind === 'literal') return [];
  const note: Report = (problem) =>
    report(problem.code === MISSING_TARGET ? { ...problem, code: SPOILS_OUTPUT } : problem);
  return referencesOf(expression, scope, note).filter(({ resource, attribute, place }) => {
    const entry = outline.get(resource);
    if (!entry) {
      const suggestion = 'Guard the reference with "if" and the same condition.';
      report({
        severity: 'error',
        ...place,
        message: `The resource "${resource}" is switched off by its condition.`,
        suggestion,
        code: SWITCHED_OFF,
      });
    } else if (entry.type && attribute !== undefined && !hasAttribute(entry.type, attribute)) {
      const names = entry.type.template?.outputs.keys() ?? Object.keys(entry.type.known.handlers.attributes ?? {});
      const message = `The resource "${resource}" (${entry.definition.type}) has no attribute "${attribute}".`;
      const code = entry.type.known.handlers.composite && !entry.type.template ? SPOILS_OUTPUT : undefined;
      report({ severity: 'error', ...place, message, suggestion: suggest(attribute, names), code });
    }
    return entry !== undefined;
  });
}

function needsOf({ definition, certain }: Entry, scope: Scope, outline: Outline, report: Report): readonly string[] {
  const { template } = scope;
  const { properties, metadata, updatePolicy, externalId, dependsOn } = definition;
  const parts = [properties, metadata, updatePolicy, externalId].filter((part) => part && part.kind !== 'literal');
  if (parts.length + dependsOn.length === 0) return NONE;
  const needs = new Set<string>();
  for (const name of dependsOn) {
    if (outline.has(name)) needs.add(name);
    if (template.resources.has(name)) continue;
    const place: Place = placeOfMember(template, definition, 'depends_on');
    const message = `"${definition.name}" depends on "${name}", which is not a resource of this template.`;
    report({ severity: 'error', ...place, message, suggestion: suggest(name, template.resources.keys()) });
  }
  // While this resource's condition is unknown, it may be switched off whenever the one that it refers to is.
  const reportIfSure: Report = (problem) => {
    if (certain || problem.code !== SWITCHED_OFF) report(problem);
  };
  for (const part of parts) {
    for (const { resource } of checkedReferences(part, scope, outline, reportIfSure)) needs.add(resource);
  }
  return needs.size > 0 ? [...needs] : NONE;
}

async function explicitOutline(catalog: Catalog, layout: Layout, slicer: TimeSlicer, report: Report): Promise<Outline> {
  const scope = standInScope(layout, () => UNKNOWN);
  const outline = new Map<string, Entry>();
  function add(definition: ResourceDefinition, note: Report): void {
    const enabled = isEnabled(definition.condition, scope, note);
    if (enabled === false) return;
    const type = resolveType(catalog, layout, definition, note);
    outline.set(definition.name, {
      definition,
      certain: !isUnknown(enabled),
      type,
      needs: NONE,
      provides: NONE,
      after: NONE,
    });
  }
  function findNeeds(entry: Entry, note: Report): void {
    entry.needs = needsOf(entry, scope, outline, note);
  }
  await slicer.each(layout.template.resources.values(), add, report);
  await slicer.each(outline.values(), findNeeds, report);

  const circle = (await slicer.budget.run(() => inSlices(outline, () => findCircle(outline)))) ?? [];
  const first = outline.get(circle[0] as string)?.definition;
  if (first) {
    const links = circle.length > 10 ? [...circle.slice(0, 9), '…'] : circle;
    const message = `These resources depend on each other in a circle: ${[...links, first.name].join(' → ')}.`;
    const suggestion = 'Remove one of the references or "depends_on" entries that close the circle.';
    report({ severity: 'error', ...first.place, atKey: true, message, suggestion, code: 'circle' });
  }
  return outline;
}

export async function outlineOf(
  catalog: Catalog,
  layout: Layout,
  slicer: TimeSlicer,
  report: Report,
): Promise<Outline> {
  const explicit = await sharedOutline(
    catalog,
    layout,
    (note) => explicitOutline(catalog, layout, slicer, note),
    report,
  );
  return withImplicitOrder(layout, explicit, slicer, report);
}

export async function graphOf(outline: Outline, slicer: TimeSlicer): Promise<Graph<Entry>> {
  const graph = new Graph<Entry>();
  await slicer.forEach(outline.values(), (entry) => graph.add(entry));
  await slicer.forEach(outline.values(), (entry) => {
    for (const name of entry.needs) graph.order(outline.get(name), entry);
    graph.orderByKeys(entry, entry.provides, entry.after);
  });
  return graph;
}

export const isComposite = (entry: Entry): boolean => entry.type?.known.handlers.composite !== undefined;
