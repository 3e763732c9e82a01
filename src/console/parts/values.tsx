import type { ComponentChildren, VNode } from 'preact';
import type { Excerpt } from '../../app/reports/excerpt.js';

export function Facts({ facts }: { facts: readonly (readonly [string, ComponentChildren])[] }): VNode {
  const shown = facts.filter(([, value]) => value);
  if (shown.length === 0) return <p class="muted">None.</p>;
  return (
    <dl class="facts">
      {shown.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Source({ source: { file, line, lines } }: { source: Excerpt }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long definition scrolls, which the keyboard must be able to do
    <figure class="source" tabIndex={0}>
      <figcaption>
        {file}:{line}
      </figcaption>
      {lines.map(({ number, text }) => (
        <div key={number} class={number === line ? 'marked' : undefined}>
          <span class="muted">{number}</span>
          <pre>{text}</pre>
        </div>
      ))}
    </figure>
  );
}
