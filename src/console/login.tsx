import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { PasswordLogin } from '../api/console/login.js';
import type { ConsoleSettings } from '../api/console/pages.js';
import { Field, onSubmit } from './parts/field.js';
import { Heading } from './parts/heading.js';
import { Problem } from './parts/notices.js';
import { useAction } from './remote.js';
import { Failure, logIn } from './service.js';
import { token } from './session.js';
import { Shared, useShared } from './shared.js';

/** What a header can carry, and the service takes. */
const TOKEN = /^[ -~]{1,8000}$/;

/** The form is gone while a token is tried, and must come back as it was if that is refused. */
const prefersToken = new Shared(false);

function KeystoneFields(): VNode {
  return (
    <>
      <Field label="User">{(own) => <input {...own} name="username" autocomplete="username" required />}</Field>
      <Field label="Password">
        {(own) => <input {...own} name="password" type="password" autocomplete="current-password" required />}
      </Field>
      <Field label="Project">{(own) => <input {...own} name="project_name" required />}</Field>
      <div class="pair">
        <Field label="User's domain">
          {(own) => <input {...own} name="user_domain_name" defaultValue="Default" required />}
        </Field>
        <Field label="Project's domain">
          {(own) => <input {...own} name="project_domain_name" defaultValue="Default" required />}
        </Field>
      </div>
    </>
  );
}

export function Login({ auth, refusal }: ConsoleSettings & { refusal?: Failure }): VNode {
  const withPassword = !useShared(prefersToken) && auth === 'keystone';
  const { run, isBusy, error } = useAction();
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector('input')?.focus(), [withPassword, refusal?.status]);
  if (auth === 'local' || auth === 'none') {
    return (
      <section class="login card">
        <Heading title="No access" />
        {auth === 'local' ? (
          <p>
            Open the whole address that <code>convect console</code> printed. It is new at each start.
          </p>
        ) : (
          <Problem error={refusal} />
        )}
      </section>
    );
  }

  function submit(data: FormData): void {
    run(async () => {
      const given = withPassword ? await logIn(Object.fromEntries(data) as PasswordLogin) : String(data.get('token'));
      if (!TOKEN.test(given.trim())) throw new Error('That is not a token: it is too long, or has other characters.');
      token.set(given.trim());
    });
  }
  const ended = refusal?.status === 401 ? new Failure('The token is not valid, or has ended.', 401) : refusal;
  return (
    <form class="login card" ref={form} onSubmit={onSubmit(submit)}>
      <Heading title="Log in" />
      {withPassword ? (
        <KeystoneFields />
      ) : (
        <Field label="Token">
          {(own) => <input {...own} name="token" type="password" autocomplete="off" required />}
        </Field>
      )}
      <Problem error={error ?? ended} />
      <div class="row">
        <button type="submit" class="primary" disabled={isBusy}>
          Log in
        </button>
        {auth === 'keystone' && (
          <button type="button" class="quiet" onClick={() => prefersToken.set(withPassword)}>
            {withPassword ? 'Use a token' : 'Use a password'}
          </button>
        )}
      </div>
    </form>
  );
}
