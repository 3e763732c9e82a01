// The published templates.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ResultOf } from '../../app/index.js';

import type { PublishScope } from '../../registry/registry.js';
import { type ChosenFiles, inputOfChosen, withOnly } from '../change/chosen-files.js';
import { FilePicker } from '../change/files.js';
import { publishedKey, readPublished } from '../change/published.js';
import { Confirm } from '../parts/confirm.js';
import { Field } from '../parts/field.js';
import { Heading } from '../parts/heading.js';
import { Loaded } from '../parts/notices.js';
import { byName, Table } from '../parts/table.js';
import { useRemote } from '../remote.js';
import { go, href, typeHref } from '../routing.js';
import { call } from '../service.js';
import { useMayChange, useViewer } from '../viewer.js';

const templateHref = (template: string): string => href(['registry'], { template });

function Publish(): VNode {
  const { scopes } = useViewer();
  const [chosen, setChosen] = useState<ChosenFiles>();
  async function publish(data: FormData): Promise<void> {
    if (!chosen) throw new Error('Choose a template first.');
    const input = inputOfChosen(chosen);
    const { links, used } = await call('form', { input, loose: [...chosen.loose] });
    const scope = data.get('scope') as PublishScope;
    const options = {
      type: String(data.get('type')),
      scope,
      default: data.has('default'),
      replace: data.has('replace'),
    };
    const name = String(data.get('name'));
    const published = await call('publish', { name, input: { ...withOnly(input, used), links }, ...options });
    go(templateHref(publishedKey(published)));
  }
  return (
    <Confirm label="Publish a template" yes="Publish" question="Publish a template" act={publish}>
      <Field label="Name">{(own) => <input {...own} name="name" required />}</Field>
      <Field label="Type" hint="The type that it stands for, such as My::Database.">
        {(own) => <input {...own} name="type" required />}
      </Field>
      <Field label="Scope">
        {(own) => (
          <select {...own} name="scope">
            {scopes.map((scope) => (
              <option key={scope}>{scope}</option>
            ))}
          </select>
        )}
      </Field>
      <FilePicker chosen={chosen} onChange={setChosen} />
      <label class="row">
        <input type="checkbox" name="default" /> Make it the default for its type
      </label>
      <label class="row">
        <input type="checkbox" name="replace" /> Replace a template that is called the same
      </label>
    </Confirm>
  );
}

function Template(published: ResultOf<'showTemplate'>): VNode {
  const { name, type, publisher, template, files } = published;
  const scope = published.scope as PublishScope;
  const mayUnpublish = useViewer().scopes.includes(scope) && publisher !== undefined;
  const unpublish = (): Promise<void> => call('unpublish', { name, scope }).then(() => go(href(['registry'])));
  return (
    <>
      <Heading title={name} badge={<span class="badge idle">{scope}</span>}>
        {useMayChange() && (
          <a class="button primary" href={href(['new'], { template: publishedKey(published) })}>
            Create a stack
          </a>
        )}
        {mayUnpublish && (
          <Confirm label="Unpublish" question={`Unpublish ${name}?`} isDangerous act={unpublish}>
            <p>Stacks that use it keep their own copy until their next update.</p>
          </Confirm>
        )}
      </Heading>
      <p class="about muted">
        <span>
          {published.default ? 'The default for' : 'Stands for'} <a href={typeHref(type)}>{type}</a>, published by{' '}
          {publisher ?? 'the operator'}
        </span>
      </p>
      {Object.entries(files).map(([file, text]) => (
        <details key={file} class="card file" open={file === template}>
          <summary>{file}</summary>
          <pre>{text}</pre>
        </details>
      ))}
    </>
  );
}

function OneTemplate({ chosen }: { chosen: string }): VNode {
  return <Loaded remote={useRemote(chosen, () => readPublished(chosen))}>{(data) => <Template {...data} />}</Loaded>;
}

function AllTemplates(): VNode {
  const templates = useRemote('templates', () => call('listTemplates', {}).then(byName), { every: 5000 });
  return (
    <>
      <Heading title="Registry">{useMayChange() && <Publish />}</Heading>
      <Loaded remote={templates}>
        {(rows) => (
          <Table
            label="templates"
            rows={rows}
            empty="Nothing is published yet."
            search={({ name, type, scope }) => [name, type, scope]}
            columns={[
              { title: 'Name', cell: (row) => <a href={templateHref(publishedKey(row))}>{row.name}</a>, class: 'name' },
              { title: 'Type', cell: ({ type }) => type },
              { title: 'Scope', cell: ({ scope }) => scope, class: 'optional' },
              { title: 'Default', cell: (row) => (row.default ? 'Yes' : 'No'), class: 'optional' },
              { title: 'Publisher', cell: ({ publisher }) => publisher ?? 'The operator', class: 'optional muted' },
            ]}
          />
        )}
      </Loaded>
    </>
  );
}

export function Registry({ chosen }: { chosen: string | null }): VNode {
  return chosen ? <OneTemplate chosen={chosen} /> : <AllTemplates />;
}
