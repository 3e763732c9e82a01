// Chooses a template, with its nested files and environments, from the user's machine.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { StackInput } from '../../loader/input.js';
import { Field } from '../parts/field.js';
import { Problem } from '../parts/notices.js';
import { useAction } from '../remote.js';

/** A service's default limit on a request. */
const MAX_BYTES = 12 * 2 ** 20;
const TEMPLATE = /\b(heat_template_version|AWSTemplateFormatVersion|HeatTemplateFormatVersion)["']?\s*:/;
const ENVIRONMENT = /(^|[{,]\s*")\s*(parameters|parameter_defaults|resource_registry|event_sinks)["']?\s*:/m;

type Texts = Record<string, string>;

const pathOf = (file: File): string => file.webkitRelativePath.replace(/^[^/]*\//, '') || file.name;

async function read(chosen: readonly File[]): Promise<Texts> {
  const files = chosen.filter((file) => !/(^|\/)\./.test(pathOf(file)));
  if (files.reduce((sum, { size }) => sum + size, 0) > MAX_BYTES)
    throw new Error(`The files pass the limit of ${MAX_BYTES / 2 ** 20} MiB.`);
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const texts = files.map(async (file) => {
    try {
      return [pathOf(file), decoder.decode(await file.arrayBuffer())];
    } catch {
      throw new Error(`${pathOf(file)} cannot be read as UTF-8 text.`);
    }
  });
  return Object.fromEntries(await Promise.all(texts));
}

/** The likeliest is a template that no other template or environment names. */
function mainOf(files: Texts): string {
  const templates = Object.keys(files).filter((name) => TEMPLATE.test(files[name] ?? ''));
  const isNamed = (name: string): boolean =>
    Object.entries(files).some(([other, text]) => other !== name && text.includes(name.replace(/^.*\//, '')));
  return templates.find((name) => !isNamed(name)) ?? templates[0] ?? Object.keys(files)[0] ?? '';
}

/** A folder may hold credentials, so a file leaves the browser only if the template or an environment leads to its name. */
function mentionedOnly(input: StackInput): StackInput {
  const reached = new Set([input.template, ...(input.environments ?? [])]);
  for (const from of reached) {
    const text = (input.files[from] ?? '').replace(/^\s*#.*$/gm, '');
    for (const name of Object.keys(input.files)) if (text.includes(name.replace(/^.*\//, ''))) reached.add(name);
  }
  return withOnly(input, [...reached]);
}

/** The input with just these of its files. */
export function withOnly(input: StackInput, names: readonly string[] = []): StackInput {
  return { ...input, files: Object.fromEntries(Object.entries(input.files).filter(([name]) => names.includes(name))) };
}

export function FilePicker(props: { withEnvironments?: boolean; onChange(input?: StackInput): void }): VNode {
  const [chosen, setChosen] = useState<StackInput>();
  const { run, error } = useAction();
  const { files = {}, template, environments = [] } = chosen ?? {};
  const environmentsIn = (texts: Texts): string[] =>
    Object.entries(texts).flatMap(([name, text]) =>
      props.withEnvironments && ENVIRONMENT.test(text) && !TEMPLATE.test(text) ? name : [],
    );

  useEffect(() => props.onChange(chosen && mentionedOnly(chosen)), [chosen]);

  function take({ currentTarget }: Event): void {
    const input = currentTarget as HTMLInputElement;
    const picked = [...(input.files ?? [])];
    // So that the same files can be chosen again once they are edited.
    input.value = '';
    setChosen(undefined);
    run(async () => {
      const texts = await read(picked);
      const found = environmentsIn(texts);
      setChosen({ template: mainOf(texts), files: texts, environments: found.length === 1 ? found : [] });
    });
  }
  const toggled = (name: string): string[] =>
    environments.includes(name) ? environments.filter((each) => each !== name) : [...environments, name];
  return (
    <>
      <div class="row">
        <label class="button">
          Choose files <input type="file" class="unseen" multiple onChange={take} />
        </label>
        <label class="button">
          Choose a folder <input type="file" class="unseen" {...{ webkitdirectory: true }} onChange={take} />
        </label>
        <small class="muted">A template, and the files that go with it.</small>
      </div>
      <Problem error={error} />
      {chosen && (
        <Field label="Main template">
          {(own) => (
            <select
              {...own}
              value={template}
              onChange={(event) => setChosen({ ...chosen, template: event.currentTarget.value })}
            >
              {Object.keys(files).map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          )}
        </Field>
      )}
      {chosen &&
        environmentsIn(files).map((name) => (
          <label key={name} class="row">
            <input
              type="checkbox"
              checked={environments.includes(name)}
              onChange={() => setChosen({ ...chosen, environments: toggled(name) })}
            />
            Use the environment <code>{name}</code>
            {environments.length > 1 && environments.at(-1) === name && <small class="muted">wins</small>}
          </label>
        ))}
    </>
  );
}
