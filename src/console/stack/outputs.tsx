import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { MaskedOutput } from '../../app/index.js';
import { Loaded, Problem } from '../parts/notices.js';
import { Facts } from '../parts/values.js';
import { useAction, useRemote } from '../remote.js';
import { call } from '../service.js';
import { useMayChange } from '../viewer.js';
import type { StackView } from './view.js';

/** A secret reaches the page only when it is asked for. */
function Output({ id, output }: { id: string; output: MaskedOutput }): VNode {
  const [revealed, setRevealed] = useState<string>();
  const { run, error } = useAction();
  const mayReveal = useMayChange();
  async function reveal(): Promise<void> {
    const json = (await call('outputs', { stack: id, key: output.name, reveal: true })).find(
      ({ key }) => key === output.name,
    )?.json;
    setRevealed(json?.startsWith('"') ? JSON.parse(json) : json);
  }
  const [label, toggle] =
    revealed === undefined ? ['Reveal', () => run(reveal)] : ['Hide', () => setRevealed(undefined)];
  return (
    <>
      <div class="row spread">
        {output.error ? <p class="error">{output.error}</p> : <pre>{revealed ?? output.text}</pre>}
        {output.secret && mayReveal && (
          <button type="button" aria-label={`${label} ${output.name}`} onClick={toggle}>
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
          {(all) => <Facts facts={all.map((each) => [each.name, <Output key={each.name} id={id} output={each} />])} />}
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
