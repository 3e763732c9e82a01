// Creating and updating: a template, then its parameters, then the plan.

import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { FormField, PlanReport, StackDetails, Target } from '../../app/index.js';
import type { Diagnostic } from '../../template/index.js';
import { Field, onSubmit } from '../parts/field.js';
import { Heading } from '../parts/heading.js';
import { Diagnostics, Refusal } from '../parts/notices.js';
import { forget, useRemembered } from '../remembered.js';
import { useAction, useRemote } from '../remote.js';
import { go, hereWith, stackHref, usePlace } from '../routing.js';
import { call } from '../service.js';
import { type Basis, type Edits, readForm, targetOf, templateOf } from './draft.js';
import { Parameters } from './parameters.js';
import { Review } from './review.js';
import { TemplateChoice } from './template-choice.js';

const DRAFT = 'draft';

interface Draft {
  readonly name: string;
  readonly basis: Basis;
  readonly edits: Edits;
  /** What was last sent for review. */
  readonly target?: Target;
}

/** `up` would update a stack that has the name. */
async function checkIsFree(name: string): Promise<void> {
  if ((await call('list', {})).some((stack) => stack.name === name || stack.id === name))
    throw new Error(`There is already a stack named ${name}.`);
}

function withBasis({ name, basis, edits }: Draft, change: Partial<Basis>): Draft {
  const next = { ...basis, ...change };
  const isSame = templateOf(next) === templateOf(basis);
  return isSame ? { name, basis: next, edits } : { name, basis: { ...next, unset: [] }, edits: new Map() };
}

function withEdit({ name, basis, edits: before }: Draft, field: FormField, text?: string): Draft {
  const edits = new Map(before);
  if (text === undefined) edits.delete(field.name);
  else edits.set(field.name, { text, hidden: field.hidden });
  return { name, basis, edits };
}

export function ChangeStack({ stack, published }: { stack?: StackDetails; published?: string | null }): VNode {
  const origin = stack ? 'present' : published ? 'published' : 'files';
  const [draft, setDraft] = useRemembered<Draft>(DRAFT, {
    name: '',
    basis: { origin, published: published ?? '', unset: [], dropEnvironment: false },
    edits: new Map(),
  });
  const { name, basis, edits } = draft;
  const target = usePlace().query.has('plan') ? draft.target : undefined;
  const [faults, setFaults] = useState<readonly Diagnostic[]>([]);
  const { run, isBusy, error } = useAction();
  const { data: form, error: formError } = useRemote(basis, () => readForm(stack?.id, basis), {
    revision: stack?.operation ?? undefined,
  });
  const { groups = [], diagnostics = [] } = form ?? {};
  const isReady = form && diagnostics.every(({ severity }) => severity !== 'error');
  const check = stack ? undefined : () => checkIsFree(name);
  const element = useRef<HTMLFormElement>(null);
  useEffect(() => element.current?.querySelector<HTMLElement>('[aria-invalid]')?.focus(), [target]);

  const changeBasis = (change: Partial<Basis>): void => setDraft((old) => withBasis(old, change));
  function edit(field: FormField, text?: string): void {
    setDraft((old) => withEdit(old, field, text));
    setFaults((old) => old.filter(({ parameter }) => parameter !== field.name));
  }
  function unset(parameter: string, isUnset: boolean): void {
    changeBasis({ unset: [...basis.unset.filter((each) => each !== parameter), ...(isUnset ? [parameter] : [])] });
  }
  async function review(): Promise<void> {
    await check?.();
    setDraft({ ...draft, target: form ? targetOf(form, basis, edits) : undefined });
    go(hereWith('plan'));
    scrollTo(0, 0);
  }
  /** A wrong value is mended in the form, so that is where it is shown. */
  function returnIfFaulty(plan: PlanReport): void {
    const names = groups.flatMap(({ fields }) => fields.map((field) => field.name));
    const found = plan.diagnostics.filter((each) => each.severity === 'error' && names.includes(each.parameter ?? ''));
    setFaults(found);
    if (found.length > 0) history.back();
  }
  return (
    <div class="column measure">
      <Heading title={target ? `Plan for ${stack?.name ?? name}` : stack ? `Update ${stack.name}` : 'New stack'} />
      {target && (
        <Review
          name={stack?.id ?? name}
          target={target}
          verb={stack ? 'Apply' : 'Create'}
          rollback={form?.rollback}
          check={check}
          onPlan={returnIfFaulty}
          onApplied={() => forget(DRAFT)}
          onBack={() => history.back()}
        />
      )}
      <form class="column" ref={element} hidden={target !== undefined} onSubmit={onSubmit(() => run(review))}>
        <fieldset class="card padded">
          <legend>Template</legend>
          {!stack && (
            <Field label="Stack name" note="required" hint="A letter, then letters, digits, “_”, “-” and “.”.">
              {(own) => (
                <input
                  {...own}
                  value={name}
                  onInput={(event) => setDraft({ basis, edits, name: event.currentTarget.value })}
                  pattern="[A-Za-z][\w.\-]*"
                  autocomplete="off"
                  required
                />
              )}
            </Field>
          )}
          <TemplateChoice basis={basis} form={form} isNew={!stack} onChange={changeBasis} />
        </fieldset>
        <Diagnostics list={diagnostics} />
        <Parameters groups={groups} edits={edits} unset={basis.unset} faults={faults} onEdit={edit} onUnset={unset} />
        <Refusal error={formError ?? error} />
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
