// Text with references in it becomes a call of str_replace.

import { refOf } from '../ref.js';
import type { Call, Term } from '../terms.js';

/** A name for what a reference stands for, which other code does not change. */
export function labelOf(term: Term): string {
  const steps = 'owner' in term ? term.path.filter((step) => typeof step !== 'object') : [];
  const isByName = term.kind === 'call' && term.name === 'get_param' && typeof term.argument === 'string';
  const name = isByName ? term.argument : 'name' in term ? term.name : 'value';
  return [name, ...steps].join('_').replace(/[^\w-]+/g, '_');
}

/** The label, with a number after it if that is needed. */
export function freeName(label: string, isTaken: (name: string) => boolean): string {
  let name = label;
  for (let number = 2; isTaken(name); number++) name = `${label}_${number}`;
  return name;
}

/** Each reading of an attribute makes a new term, so those are told apart by what they name. */
function identityOf(term: Term): unknown {
  if (!('owner' in term) || term.path.some((step) => typeof step === 'object')) return term;
  return JSON.stringify([term.kind, term.owner.path, term.name, term.path]);
}

export function replacementOf(parts: readonly (string | Term)[]): Call {
  // A placeholder holds no bracket but its own two, so only a whole one in the text could be taken for it.
  const taken = new Set(parts.flatMap((part) => (typeof part === 'string' && part.match(/<[\w-]+>/g)) || []));
  const placeholders = new Map<unknown, string>();
  const params = new Map<string, unknown>();
  const pieces = parts.map((part) => {
    if (typeof part === 'string') return part;
    const identity = identityOf(part);
    const placeholder = placeholders.get(identity) ?? `<${freeName(labelOf(part), (name) => taken.has(`<${name}>`))}>`;
    taken.add(placeholder);
    placeholders.set(identity, placeholder);
    params.set(placeholder, refOf(part));
    return placeholder;
  });
  return { kind: 'call', name: 'str_replace', argument: { template: pieces.join(''), params }, shape: 'string' };
}
