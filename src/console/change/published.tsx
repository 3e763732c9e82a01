import type { VNode } from 'preact';

import type { PublishedReport, ResultOf } from '../../app/index.js';

import type { PublishScope } from '../../registry/registry.js';
import { Field } from '../parts/field.js';
import { Problem } from '../parts/notices.js';
import { useRemote } from '../remote.js';
import { call } from '../service.js';

/** A name is unique only within its scope. */
export const publishedKey = ({ scope, name }: PublishedReport): string => `${scope}/${name}`;

export function readPublished(key: string): Promise<ResultOf<'showTemplate'>> {
  const [scope, name = ''] = key.split('/');
  return call('showTemplate', { name, scope: scope as PublishScope });
}

export function PublishedPicker({ chosen, onChange }: { chosen: string; onChange(key: string): void }): VNode {
  const listed = useRemote('templates', () => call('listTemplates', {}));
  return (
    <>
      <Field label="Published template" hint={listed.data?.length === 0 ? 'Nothing is published yet.' : undefined}>
        {(own) => (
          <select {...own} value={chosen} onChange={(event) => onChange(event.currentTarget.value)}>
            <option value="">Choose…</option>
            {listed.data?.map((each) => (
              <option key={publishedKey(each)} value={publishedKey(each)}>
                {each.name} ({each.type}, {each.scope})
              </option>
            ))}
          </select>
        )}
      </Field>
      <Problem error={listed.error} />
    </>
  );
}
