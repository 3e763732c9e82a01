// Chooses a template, with its nested files and environments, from the user's machine.
import type { VNode } from 'preact';
import { Field } from '../parts/field.js';
import { Problem } from '../parts/notices.js';
import { useAction } from '../remote.js';
import { type ChosenFiles, environmentsIn, mentionedIn, withMore } from './chosen-files.js';

interface Props {
  readonly chosen: ChosenFiles | undefined;
  readonly withEnvironments?: boolean;
  onChange(chosen?: ChosenFiles): void;
}

function Parts({ chosen, withEnvironments, onChange }: Props & { chosen: ChosenFiles }): VNode {
  const { files, template, environments, unreadable } = chosen;
  const mentioned = mentionedIn(chosen);
  const missed = unreadable.filter((name) => mentioned.includes(name));
  const toggled = (name: string): string[] =>
    environments.includes(name) ? environments.filter((each) => each !== name) : [...environments, name];
  return (
    <>
      {missed.length > 0 && (
        <p class="notice warn">Too large, or not UTF-8 text, and so left out: {missed.join(', ')}</p>
      )}
      <Field label="Main template">
        {(own) => (
          <select
            {...own}
            value={template}
            onChange={(event) => onChange({ ...chosen, template: event.currentTarget.value })}
          >
            {Object.keys(files).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
      </Field>
      {(withEnvironments ? environmentsIn(files) : []).map((name) => (
        <label key={name} class="row">
          <input
            type="checkbox"
            checked={environments.includes(name)}
            onChange={() => onChange({ ...chosen, environments: toggled(name) })}
          />
          Use the environment <code>{name}</code>
          {environments.length > 1 && environments.at(-1) === name && <small class="muted">wins</small>}
        </label>
      ))}
    </>
  );
}

export function FilePicker(props: Props): VNode {
  const { chosen, withEnvironments, onChange } = props;
  const { run, error } = useAction();

  function take({ currentTarget }: Event): void {
    const input = currentTarget as HTMLInputElement;
    const picked = [...(input.files ?? [])];
    // So that the same files can be chosen again once they are edited.
    input.value = '';
    run(async () => {
      const all = await withMore(chosen, picked);
      onChange(withEnvironments ? all : { ...all, environments: [] });
    });
  }
  return (
    <>
      <div class="row">
        <label class="button">
          Choose files <input type="file" class="unseen" multiple onChange={take} />
        </label>
        <label class="button">
          Choose a folder <input type="file" class="unseen" {...{ webkitdirectory: true }} onChange={take} />
        </label>
        {chosen && (
          <button type="button" class="quiet" onClick={() => onChange(undefined)}>
            Clear the files
          </button>
        )}
        <small class="muted">A template, and the files that go with it. Each choice adds to the last.</small>
      </div>
      <Problem error={error} />
      {chosen && <Parts {...props} chosen={chosen} />}
    </>
  );
}
