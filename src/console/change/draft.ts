// What a user has entered for a create or an update, and the form and the target that follow from it.
import type { FormField, FormReport, Target } from '../../app/index.js';
import type { StackInput } from '../../loader/input.js';
import { call } from '../service.js';
import { type ChosenFiles, inputOfChosen, withOnly } from './chosen-files.js';
import { readPublished } from './published.js';

/** All that the form's fields depend on. */
export interface Basis {
  readonly origin: 'present' | 'files' | 'published';
  readonly chosen?: ChosenFiles;
  /** The key of a published template. */
  readonly published: string;
  /** The parameters whose stored values the stack is to forget. */
  readonly unset: string[];
  readonly dropEnvironment: boolean;
}

/** By parameter. `hidden` is that of the field in which the text was typed. */
export type Edits = ReadonlyMap<string, { readonly text: string; readonly hidden: boolean }>;

export interface Form extends FormReport {
  /** Absent for the stack's present template. */
  readonly input?: StackInput;
}

/** Another template has other parameters, even where their names are the same. */
export const templateOf = ({ origin, chosen, published }: Basis): string =>
  `${origin} ${origin === 'files' ? chosen?.template : published}`;

async function inputOf({ origin, chosen, published }: Basis): Promise<StackInput | undefined> {
  if (origin === 'files') return chosen && inputOfChosen(chosen);
  if (origin === 'present' || !published) return undefined;
  const { template, files, links } = await readPublished(published);
  return { template, files, links };
}

/** Gives `null` until a template is chosen. */
export async function readForm(stack: string | undefined, basis: Basis): Promise<Form | null> {
  const { origin, chosen, unset, dropEnvironment } = basis;
  const input = await inputOf(basis);
  if (!input && origin !== 'present') return null;
  const loose = origin === 'files' ? [...(chosen?.loose ?? [])] : [];
  const form = await call('form', { stack, input, loose, unset, dropEnvironment });
  return { ...form, input: input && { ...withOnly(input, form.used), links: form.links } };
}

/** What the user has typed for a field. A secret is never carried over to a field that would show it. */
export function typedFor({ name, hidden }: FormField, edits: Edits): string | undefined {
  const edit = edits.get(name);
  return edit && (hidden || !edit.hidden) ? edit.text : undefined;
}

/** What the field gives its parameter. Empty text is a value only where it is shown, and is of a type that can be empty. */
export function givenBy(field: FormField, edits: Edits): string | undefined {
  const mayBeEmpty = !field.hidden && (field.type === 'string' || field.type === 'comma_delimited_list');
  const text = typedFor(field, edits);
  return text === '' && !mayBeEmpty ? undefined : text;
}

export function targetOf({ groups, input }: Form, { unset, dropEnvironment }: Basis, edits: Edits): Target {
  const given = groups.flatMap(({ fields }) => fields).map((field) => [field.name, givenBy(field, edits)] as const);
  const parameters = Object.fromEntries(given.filter((entry): entry is [string, string] => entry[1] !== undefined));
  const values = { parameters, unset, dropEnvironment };
  return input ? { input: { ...input, ...values } } : { present: values };
}
