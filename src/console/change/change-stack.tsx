// Creating and updating: a template, then its parameters, then the plan.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { StackDetails, Target } from '../../app/index.js';
import type { StackInput } from '../../loader/input.js';
import { Field, onSubmit } from '../parts/field.js';
import { Heading } from '../parts/heading.js';
import { Diagnostics, Problem } from '../parts/notices.js';
import { useAction, useRemote } from '../remote.js';
import { stackHref } from '../routing.js';
import { call } from '../service.js';
import { FilePicker, withOnly } from './files.js';
import { type Edits, Parameters, parametersOf } from './parameters.js';
import { PublishedPicker } from './published.js';
import { Review } from './review.js';

const ORIGINS = { present: 'The present template', files: 'Files', published: 'A published template' };
type Origin = keyof typeof ORIGINS;

/** `up` would update a stack that has the name. */
async function checkIsFree(name: string): Promise<void> {
  if ((await call('list', {})).some((stack) => stack.name === name || stack.id === name))
    throw new Error(`There is already a stack named ${name}.`);
}

export function ChangeStack({ stack, published }: { stack?: StackDetails; published?: string | null }): VNode {
  const [origin, setOrigin] = useState<Origin>(stack ? 'present' : published ? 'published' : 'files');
  const [name, setName] = useState('');
  const [input, setInput] = useState<StackInput>();
  const [edits, setEdits] = useState<Edits>(new Map());
  const [target, setTarget] = useState<Target>();
  const { run, isBusy, error } = useAction();
  const form = useRemote(input ?? origin, async () =>
    input || origin === 'present' ? call('form', { stack: stack?.id, input }) : undefined,
  );
  const { description, groups = [], diagnostics = [], links, used } = form.data ?? {};
  const isReady = form.data && diagnostics.every(({ severity }) => severity !== 'error');
  const check = stack ? undefined : () => checkIsFree(name);

  function choose(chosen: Origin): void {
    setInput(undefined);
    setOrigin(chosen);
  }
  async function review(): Promise<void> {
    await check?.();
    const given = parametersOf(groups, edits);
    setTarget(input ? { input: { ...withOnly(input, used), links, ...given } } : { present: given });
    scrollTo(0, 0);
  }
  return (
    <div class="column measure">
      <Heading title={target ? `Plan for ${stack?.name ?? name}` : stack ? `Update ${stack.name}` : 'New stack'} />
      {target && (
        <Review
          name={stack?.id ?? name}
          target={target}
          verb={stack ? 'Apply' : 'Create'}
          check={check}
          onBack={() => setTarget(undefined)}
        />
      )}
      <form class="column" hidden={target !== undefined} onSubmit={onSubmit(() => run(review))}>
        <fieldset class="card padded">
          <legend>Template</legend>
          {!stack && (
            <Field label="Stack name" note="required" hint="A letter, then letters, digits, “_”, “-” and “.”.">
              {(own) => (
                <input
                  {...own}
                  value={name}
                  onInput={(event) => setName(event.currentTarget.value)}
                  pattern="[A-Za-z][\w.\-]*"
                  autocomplete="off"
                  required
                />
              )}
            </Field>
          )}
          <div class="row choices" role="radiogroup" aria-label="Where the template comes from">
            {(Object.keys(ORIGINS) as Origin[]).slice(stack ? 0 : 1).map((each) => (
              <label key={each} class="row">
                <input type="radio" name="origin" checked={each === origin} onChange={() => choose(each)} />
                {ORIGINS[each]}
              </label>
            ))}
          </div>
          {origin === 'files' && <FilePicker withEnvironments onChange={setInput} />}
          {origin === 'published' && <PublishedPicker first={published} onChange={setInput} />}
          {description && <p class="muted">{description}</p>}
        </fieldset>
        <Diagnostics list={diagnostics} />
        <Parameters
          groups={groups}
          edits={edits}
          onEdit={(key, text) => setEdits((old) => new Map(old).set(key, text))}
        />
        <Problem error={form.error ?? error} />
        <div class="row footer">
          <a class="button" href={stack ? stackHref(stack.id) : '#/'}>
            Back
          </a>
          <button type="submit" class="primary" disabled={!isReady || isBusy}>
            Review the plan
          </button>
        </div>
      </form>
    </div>
  );
}
