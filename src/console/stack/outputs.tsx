import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { MaskedOutput } from '../../app/index.js';
import { Loaded, Problem } from '../parts/notices.js';
import { Facts } from '../parts/values.js';
import { type Pace, useRemote } from '../remote.js';
import { call } from '../service.js';
import { useMayChange } from '../viewer.js';
import type { StackView } from './view.js';

async function reveal(stack: string, name: string): Promise<string | undefined> {
  const json = (await call('outputs', { stack, key: name, reveal: true })).find(({ key }) => key === name)?.json;
  return json?.startsWith('"') ? JSON.parse(json) : json;
}

/** A secret reaches the page only when it is asked for, and is then read again whenever the stack changes. */
function Output({ id, output, revision }: { id: string; output: MaskedOutput; revision: Pace['revision'] }): VNode {
  const [isRevealed, setRevealed] = useState(false);
  const { data: revealed, error } = useRemote(`${isRevealed} ${revision}`, async () =>
    isRevealed ? reveal(id, output.name) : undefined,
  );
  const mayReveal = useMayChange();
  const label = isRevealed ? 'Hide' : 'Reveal';
  return (
    <>
      <div class="row spread">
        {output.error ? <p class="error">{output.error}</p> : <pre>{revealed ?? output.text}</pre>}
        {output.secret && mayReveal && (
          <button type="button" aria-label={`${label} ${output.name}`} onClick={() => setRevealed(!isRevealed)}>
            {label}
          </button>
        )}
      </div>
      {output.description && <small class="muted">{output.description}</small>}
      <Problem error={error} />
    </>
  );
}

export function OutputsTab({ stack, pace }: StackView): VNode {
  const { id, tags } = stack;
  const outputs = useRemote(id, () => call('maskedOutputs', { stack: id }), { revision: pace.revision });
  const parameters = Object.entries(stack.parameters).filter(([name]) => !/^(OS|AWS)::/.test(name));
  return (
    <>
      <section class="card padded">
        <h2>Outputs</h2>
        <Loaded remote={outputs}>
          {(all) => (
            <Facts
              facts={all.map((each) => [
                each.name,
                <Output key={each.name} id={id} output={each} revision={pace.revision} />,
              ])}
            />
          )}
        </Loaded>
      </section>
      <section class="card padded">
        <h2>Parameters</h2>
        <Facts facts={parameters.map(([name, value]) => [name, <pre key={name}>{value}</pre>])} />
      </section>
      <section class="card padded">
        <h2>Stack</h2>
        <Facts
          facts={[
            ['Id', <code key="id">{id}</code>],
            ['Status reason', stack.reason],
            ['Tags', tags.join(', ')],
            ['Protected', [stack.protected.stack ? 'The stack' : [], stack.protected.resources].flat().join(', ')],
          ]}
        />
      </section>
    </>
  );
}
