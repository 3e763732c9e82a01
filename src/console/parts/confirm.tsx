import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAction } from '../remote.js';
import { onSubmit } from './field.js';
import { Refusal } from './notices.js';

interface Props {
  readonly label: string;
  readonly question: string;
  /** For the button that goes ahead, if not the label. */
  readonly yes?: string;
  readonly isDangerous?: boolean;
  /** What the user is to agree to is not shown yet. */
  readonly isWaiting?: boolean;
  readonly children: ComponentChildren;
  act(data: FormData): Promise<unknown>;
}

function Dialog({
  label,
  question,
  yes,
  isDangerous,
  isWaiting,
  children,
  act,
  onClose,
}: Props & { onClose(): void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const { run, isBusy, error } = useAction();
  const close = (): void => dialog.current?.close();
  // A request that has been sent cannot be taken back, so the dialog must not offer that.
  const holdWhileBusy = (event: Event): void => (isBusy ? event.preventDefault() : undefined);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={onClose} onCancel={holdWhileBusy} aria-labelledby={id}>
      <form onSubmit={onSubmit((data) => run(() => act(data).then(close)))}>
        <h2 id={id}>{question}</h2>
        {children}
        <Refusal error={error} />
        <div class="row end">
          <button type="button" onClick={close} disabled={isBusy}>
            Go back
          </button>
          <button type="submit" class={isDangerous ? 'primary danger' : 'primary'} disabled={isBusy || isWaiting}>
            {yes ?? label}
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** A button that asks before it acts, and shows a refusal where it asked. */
export function Confirm(props: Props): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={props.isDangerous ? 'danger' : undefined} onClick={() => setOpen(true)}>
        {props.label}
      </button>
      {isOpen && <Dialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
