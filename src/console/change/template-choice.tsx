// Where a stack's template and environments come from.
import type { VNode } from 'preact';
import type { Basis, Form } from './draft.js';
import { FilePicker } from './files.js';
import { PublishedPicker } from './published.js';

const ORIGINS = { present: 'The present template', files: 'Files', published: 'A published template' };

interface Props {
  readonly basis: Basis;
  readonly form?: Form | null;
  readonly isNew: boolean;
  onChange(change: Partial<Basis>): void;
}

export function TemplateChoice({ basis, form, isNew, onChange }: Props): VNode {
  const { origin, chosen, published, dropEnvironment } = basis;
  const kept = form?.keptEnvironments ?? [];
  return (
    <>
      <div class="row choices" role="radiogroup" aria-label="Where the template comes from">
        {(Object.keys(ORIGINS) as Basis['origin'][]).slice(isNew ? 1 : 0).map((each) => (
          <label key={each} class="row">
            <input type="radio" name="origin" checked={each === origin} onChange={() => onChange({ origin: each })} />
            {ORIGINS[each]}
          </label>
        ))}
      </div>
      {origin === 'files' && (
        <FilePicker withEnvironments chosen={chosen} onChange={(files) => onChange({ chosen: files })} />
      )}
      {origin === 'published' && (
        <PublishedPicker chosen={published} onChange={(key) => onChange({ published: key })} />
      )}
      {(kept.length > 0 || dropEnvironment) && (
        <label class="row">
          <input
            type="checkbox"
            checked={!dropEnvironment}
            onChange={() => onChange({ dropEnvironment: !dropEnvironment })}
          />
          Keep the stack's environment <code>{kept.join(', ')}</code>
        </label>
      )}
      {form?.description && <p class="muted">{form.description}</p>}
    </>
  );
}
