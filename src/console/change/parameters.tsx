// A form made from a template's parameters. The browser checks what it can, and the plan checks the rest.

import type { VNode } from 'preact';
import type { FormField, FormGroup, Present } from '../../app/index.js';
import { Field, type Labelled } from '../parts/field.js';

/** The text of each field that the user has touched. */
export type Edits = ReadonlyMap<string, string>;

const KINDS = { string: '', number: '', boolean: '', comma_delimited_list: 'with commas between', json: 'JSON' };

/** What was not touched is left to the environments, the stack and the defaults. What was emptied returns to them. */
export function parametersOf(groups: readonly FormGroup[], edits: Edits): Present {
  const touched = groups.flatMap(({ fields }) => fields).filter(({ name }) => edits.has(name));
  const typed = touched.filter(({ name }) => edits.get(name) !== '');
  const emptied = touched.filter(({ name, hidden }) => edits.get(name) === '' && !hidden);
  return {
    parameters: Object.fromEntries(typed.map(({ name }) => [name, edits.get(name) ?? ''])),
    unset: emptied.map(({ name }) => name),
  };
}

function Control({
  field,
  own,
  text,
  onEdit,
}: {
  field: FormField;
  own: Labelled;
  text: string;
  onEdit(text: string): void;
}): VNode {
  const { type, hidden, given, required, locked, range, length } = field;
  const common = {
    ...own,
    value: text,
    required,
    disabled: locked,
    onInput: ({ currentTarget }: Event) => onEdit((currentTarget as HTMLInputElement).value),
  };
  const size = type === 'string' ? { minLength: length?.min, maxLength: length?.max } : {};
  if (hidden) {
    const placeholder = required ? '' : given ? 'Unchanged' : 'The default';
    return <input {...common} {...size} type="password" autocomplete="new-password" placeholder={placeholder} />;
  }
  const choices = type === 'boolean' ? ['true', 'false'] : type === 'comma_delimited_list' ? undefined : field.choices;
  if (choices) {
    const spelt = (value: string): string => (type === 'boolean' ? value.toLowerCase() : value);
    return (
      <select {...common} value={spelt(text)}>
        <option value="">{field.default === undefined ? 'Choose…' : `${spelt(field.default)} (default)`}</option>
        {[...new Set([...choices, spelt(text)])].map((choice) => choice && <option key={choice}>{choice}</option>)}
      </select>
    );
  }
  const placeholder = field.default;
  if (type === 'number') return <input {...common} {...range} type="number" step="any" placeholder={placeholder} />;
  if (type === 'json' || /\n/.test(field.value ?? placeholder ?? ''))
    return <textarea {...common} rows={3} spellcheck={false} placeholder={placeholder} />;
  return <input {...common} {...size} autocomplete="off" placeholder={placeholder} />;
}

interface Props {
  readonly groups: readonly FormGroup[];
  readonly edits: Edits;
  onEdit(name: string, text: string): void;
}

export function Parameters({ groups, edits, onEdit }: Props): VNode {
  return (
    <>
      {groups.map(({ label, description, fields }, index) => (
        <fieldset key={index} class="card padded">
          <legend>{label ?? (index > 0 ? 'Other parameters' : 'Parameters')}</legend>
          {description && <p class="muted">{description}</p>}
          <div class="pair">
            {fields.map((field) => (
              <Field
                key={field.name}
                label={field.label}
                note={[field.required && 'required', field.locked && 'immutable', KINDS[field.type]]
                  .filter(Boolean)
                  .join(', ')}
                hint={[field.description, ...field.rules].filter(Boolean).join(' · ')}
              >
                {(own) => (
                  <Control
                    field={field}
                    own={own}
                    text={edits.get(field.name) ?? field.value ?? ''}
                    onEdit={(text) => onEdit(field.name, text)}
                  />
                )}
              </Field>
            ))}
          </div>
        </fieldset>
      ))}
    </>
  );
}
