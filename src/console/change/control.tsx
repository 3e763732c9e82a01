// The control for one parameter. The browser checks what it can, and the plan checks the rest.
import type { VNode } from 'preact';
import type { FormField } from '../../app/index.js';
import type { Labelled } from '../parts/field.js';
import { counted } from '../parts/status.js';

interface Props {
  readonly field: FormField;
  readonly own: Labelled;
  readonly text: string;
  onEdit(text: string): void;
}

const TRUE = /^(t|true|on|y|yes|1)$/i;

function Choice({ field, own, text, onEdit }: Props): VNode {
  const spelt = (value: string): string => (field.type === 'boolean' && value ? String(TRUE.test(value)) : value);
  const offered = field.type === 'boolean' ? ['true', 'false'] : (field.choices ?? []);
  const fallback = field.default === undefined ? undefined : spelt(field.default);
  return (
    <select
      {...own}
      value={spelt(text)}
      required={field.required}
      disabled={field.locked}
      onInput={(event) => onEdit(event.currentTarget.value)}
    >
      {[...new Set([...offered, spelt(text)])].map((choice) => (
        <option key={choice} value={choice}>
          {choice === fallback ? `${choice} (default)` : choice || (offered.includes('') ? '(empty)' : 'Choose…')}
        </option>
      ))}
    </select>
  );
}

export function Control(props: Props): VNode {
  const { field, own, text, onEdit } = props;
  const { type, hidden, source, choices, locked, range, length } = field;
  if (!hidden && (type === 'boolean' || (choices && type !== 'comma_delimited_list'))) return <Choice {...props} />;

  /** An input drops line breaks, which would spoil a key or a certificate. */
  function keepLines(event: ClipboardEvent): void {
    const pasted = event.clipboardData?.getData('text') ?? '';
    if (!pasted.trim().includes('\n')) return;
    event.preventDefault();
    const { selectionStart, selectionEnd } = event.currentTarget as HTMLInputElement;
    onEdit(text.slice(0, selectionStart ?? 0) + pasted.replaceAll('\r\n', '\n') + text.slice(selectionEnd ?? 0));
  }
  const common = {
    ...own,
    value: text,
    // An empty number is no value, so the stack would get one that the field does not show.
    required: field.required || (!hidden && source !== undefined && (type === 'number' || type === 'json')),
    disabled: locked,
    onInput: ({ currentTarget }: Event) => onEdit((currentTarget as HTMLInputElement).value),
  };
  const line = { ...common, ...(type === 'string' && { minLength: length?.min, maxLength: length?.max }) };
  const lines = text.includes('\n') ? text.trimEnd().split('\n').length : 0;
  if (hidden && lines > 0) return <input {...own} value={`${counted(lines, 'line')}, hidden`} readOnly />;
  if (hidden) {
    const placeholder = source && '••••••';
    return (
      <input {...line} type="password" autocomplete="new-password" placeholder={placeholder} onPaste={keepLines} />
    );
  }
  if (type === 'number') return <input {...common} {...range} type="number" step="any" />;
  if (type === 'json' || lines > 0 || field.value?.includes('\n'))
    return <textarea {...common} rows={3} spellcheck={false} />;
  return <input {...line} autocomplete="off" onPaste={keepLines} />;
}
