import type { VNode } from 'preact';
import type { PropertyReference, TypeReference } from '../../registry/type-reference.js';
import { Heading } from '../parts/heading.js';
import { Loaded } from '../parts/notices.js';
import { byName, Table } from '../parts/table.js';
import { useRemote } from '../remote.js';
import { typeHref } from '../routing.js';
import { call } from '../service.js';

const ON_CHANGE = { update: 'Updates', replace: 'Replaces', refused: 'Is refused', depends: 'As its plan says' };

function about({ description, constraints, deprecated, default: fallback }: PropertyReference): VNode {
  const notes = [...constraints, ...(fallback === undefined ? [] : [`default ${JSON.stringify(fallback)}`])];
  return (
    <>
      <p>{description}</p>
      {notes.length > 0 && <small class="muted">{notes.join(' · ')}</small>}
      {deprecated && <p class="error">Deprecated. {deprecated}</p>}
    </>
  );
}

function Reference({ description, source, service, deprecated, properties, attributes }: TypeReference): VNode {
  return (
    <>
      <p class="about muted">
        <span class="description">{description}</span>
        <span>
          {source === 'builtin' ? 'Built in' : `From ${source}`}
          {service && `, for the ${service} service`}
        </span>
      </p>
      {deprecated && <p class="notice warn">Deprecated. {deprecated}</p>}
      <h2>Properties</h2>
      <Table
        label="properties"
        rows={properties}
        empty="It has no properties."
        search={({ name, description }) => [name, description]}
        columns={[
          {
            title: 'Name',
            cell: ({ name, required }) => (
              <>
                <code>{name}</code> {required && <span class="badge warn">required</span>}
              </>
            ),
          },
          { title: 'Type', cell: ({ type }) => type, class: 'optional muted tight' },
          { title: 'A change', cell: ({ on_change }) => ON_CHANGE[on_change], class: 'optional muted tight' },
          { title: 'Description', cell: about, class: 'wide prose' },
        ]}
      />
      <h2>Attributes</h2>
      <Table
        label="attributes"
        rows={attributes}
        empty="It has no attributes."
        columns={[
          { title: 'Name', cell: ({ name }) => <code>{name}</code> },
          { title: 'Type', cell: ({ type }) => type, class: 'optional muted tight' },
          { title: 'Description', cell: ({ description }) => description, class: 'wide prose' },
        ]}
      />
    </>
  );
}

function OneType({ type }: { type: string }): VNode {
  const reference = useRemote(type, () => call('describeType', { type, inWords: true }));
  return <Loaded remote={reference}>{(data) => <Reference {...data} />}</Loaded>;
}

function AllTypes(): VNode {
  const types = useRemote('types', () => call('listTypes', {}).then(byName));
  return (
    <Loaded remote={types}>
      {(rows) => (
        <Table
          label="types"
          rows={rows}
          empty="There are no types."
          search={({ name, description }) => [name, description]}
          columns={[
            { title: 'Type', cell: ({ name }) => <a href={typeHref(name)}>{name}</a>, class: 'name' },
            { title: 'Description', cell: ({ description }) => description, class: 'wide muted' },
          ]}
        />
      )}
    </Loaded>
  );
}

export function Types({ type }: { type: string | null }): VNode {
  return (
    <>
      <Heading title={type ?? 'Types'} />
      {type ? <OneType type={type} /> : <AllTypes />}
    </>
  );
}
