import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';

export interface Labelled {
  readonly id: string;
  readonly 'aria-describedby'?: string;
}

interface Props {
  readonly label: string;
  readonly note?: string;
  readonly hint?: string;
  children(own: Labelled): ComponentChildren;
}

export function Field({ label, note, hint, children }: Props): VNode {
  const id = useId();
  return (
    <div class="field">
      <div class="row">
        <label for={id}>{label}</label>
        {note && <small class="muted">{note}</small>}
      </div>
      {children({ id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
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
