// A form made from a template's parameters. Each field shows the value that the stack will get, and where it is from.

import type { VNode } from 'preact';
import type { FormField, FormGroup } from '../../app/index.js';
import type { Diagnostic } from '../../template/index.js';
import { Field } from '../parts/field.js';
import { Control } from './control.js';
import { type Edits, givenBy, typedFor } from './draft.js';

const KINDS = { string: '', number: '', boolean: '', comma_delimited_list: 'with commas between', json: 'JSON' };

interface Props {
  readonly edits: Edits;
  /** The parameters whose stored values the stack is to forget. */
  readonly unset: readonly string[];
  /** What the plan found wrong. */
  readonly faults: readonly Diagnostic[];
  /** With no text, the field returns to what it showed at first. */
  onEdit(field: FormField, text?: string): void;
  onUnset(name: string, isUnset: boolean): void;
}

function sourceText({ source, environment, overridesStack }: FormField): string {
  if (source === 'environment')
    return `From ${environment ?? 'the environment'}${overridesStack ? ", in place of the stack's own value" : ''}`;
  if (source === 'stack') return "The stack's own value";
  return source === 'default' ? "The template's default" : 'No value';
}

function Source({ field, edits, unset, onEdit, onUnset }: Props & { field: FormField }): VNode {
  const { name, label, source, locked } = field;
  const isTyped = givenBy(field, edits) !== undefined;
  const offer = (text: string, act: () => void): VNode => (
    <button type="button" class="link" title={`${text}: ${label}`} onClick={act}>
      {text}
    </button>
  );
  return (
    <small class="row muted">
      {isTyped ? 'Your value' : sourceText(field)}
      {isTyped && offer('Undo', () => onEdit(field))}
      {!isTyped && unset.includes(name) && offer("Keep the stack's value", () => onUnset(name, false))}
      {!isTyped && source === 'stack' && !locked && offer('Forget it', () => onUnset(name, true))}
    </small>
  );
}

function Parameter(props: Props & { field: FormField }): VNode {
  const { field, edits, faults, onEdit } = props;
  const fault = faults.find(({ parameter }) => parameter === field.name);
  return (
    <Field
      label={field.label}
      note={[field.required && 'required', field.locked && 'immutable', KINDS[field.type]].filter(Boolean).join(', ')}
      hint={[field.description, ...field.rules].filter(Boolean).join(' · ')}
      error={fault && `${fault.message} ${fault.suggestion ?? ''}`}
    >
      {(own) => (
        <>
          <Control
            field={field}
            own={own}
            text={typedFor(field, edits) ?? field.value ?? ''}
            onEdit={(text) => onEdit(field, text)}
          />
          <Source {...props} />
        </>
      )}
    </Field>
  );
}

export function Parameters({ groups, ...props }: Props & { groups: readonly FormGroup[] }): VNode {
  return (
    <>
      {groups.map(({ label, description, fields }, index) => (
        <fieldset key={index} class="card padded">
          <legend>{label ?? (index > 0 ? 'Other parameters' : 'Parameters')}</legend>
          {description && <p class="muted">{description}</p>}
          <div class="pair">
            {fields.map((field) => (
              <Parameter key={field.name} field={field} {...props} />
            ))}
          </div>
        </fieldset>
      ))}
    </>
  );
}
