import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';

export interface Labelled {
  readonly id: string;
  readonly 'aria-describedby'?: string;
  readonly 'aria-invalid'?: boolean;
}

interface Props {
  readonly label: string;
  readonly note?: string;
  readonly hint?: string;
  readonly error?: string;
  children(own: Labelled): ComponentChildren;
}

export function Field({ label, note, hint, error, children }: Props): VNode {
  const id = useId();
  return (
    <div class="field">
      <div class="row">
        <label for={id}>{label}</label>
        {note && <small class="muted">{note}</small>}
      </div>
      {error && (
        <small id={`${id}-error`} class="error" role="alert">
          {error}
        </small>
      )}
      {children({ id, 'aria-describedby': `${id}-error ${id}-hint`, 'aria-invalid': error ? true : undefined })}
      {hint && (
        <small id={`${id}-hint`} class="muted">
          {hint}
        </small>
      )}
    </div>
  );
}

export function onSubmit(handle: (data: FormData) => void): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    handle(new FormData(event.currentTarget as HTMLFormElement));
  };
}
