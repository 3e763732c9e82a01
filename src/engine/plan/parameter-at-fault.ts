// Traces a problem in a property back to the root template's parameter that gave the property its value.
import { isMap, type Path, type Place, type Problem, type Template, type Value, within } from '../../template/index.js';
import type { Layout } from '../model/layout.js';
import type { PlannedStack } from './plan-item.js';

/** The parameter that `written` reads, if it does nothing else. A value that a function has worked on may be the template's fault. */
function parameterReadBy(written: Value | undefined, { parameters }: Template): string | undefined {
  if (!isMap(written) || written.size !== 1) return undefined;
  const argument = written.get('get_param') ?? written.get('Ref');
  const name = Array.isArray(argument) ? argument[0] : argument;
  return typeof name === 'string' && parameters.has(name) ? name : undefined;
}

/** The parameter that is read at `path`, or on the way there. */
function parameterAt(template: Template, path: Path): string | undefined {
  let written: Value | undefined = template.document;
  for (const step of path) {
    if (isMap(written)) written = written.get(String(step));
    else written = Array.isArray(written) ? written[Number(step)] : undefined;
    const name = parameterReadBy(written, template);
    if (name !== undefined) return name;
  }
  return undefined;
}

/** `layouts` lead from the root stack down. A group's members have no template of their own. */
function rootParameterAt(layouts: readonly Layout[], { file, path }: Place): string | undefined {
  const depth = layouts.findLastIndex(({ template, goal }) => !goal?.members && template.file === file);
  const layout = layouts[depth];
  const name = layout && parameterAt(layout.template, path);
  if (name === undefined || !layout?.goal) return name;
  return rootParameterAt(layouts.slice(0, depth), within(layout.goal.place, name));
}

export function parameterAtFault(root: PlannedStack, problem: Problem): string | undefined {
  if (problem.atKey) return undefined;
  const stacks: (PlannedStack | undefined)[] = [root];
  for (const name of problem.via ?? []) stacks.push(stacks.at(-1)?.items.find((item) => item.name === name)?.nested);
  const layouts = stacks.flatMap((stack) => stack?.layout ?? []);
  return layouts.length === stacks.length ? rootParameterAt(layouts, problem) : undefined;
}
