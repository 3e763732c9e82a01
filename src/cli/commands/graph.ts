import type { ResourceReport } from '../../runtime/index.js';
import { withBackend } from '../backend.js';
import type { CommonFlags } from '../options.js';
import { print, printable, printJson } from '../output.js';

interface Drawing {
  readonly nodes: readonly { readonly path: string; readonly type: string }[];
  /** A resource that `needs` another comes after it. A resource that `holds` another is its nested stack. */
  readonly edges: readonly { readonly from: string; readonly to: string; readonly kind: 'needs' | 'holds' }[];
}

function drawingOf(resources: readonly ResourceReport[]): Drawing {
  const edges = resources.flatMap(({ path, name, required_by }): Drawing['edges'] => [
    ...required_by.map((from) => ({ from, to: path, kind: 'needs' as const })),
    ...(path === name ? [] : [{ from: path.slice(0, -name.length - 1), to: path, kind: 'holds' as const }]),
  ]);
  return { nodes: resources.map(({ path, type }) => ({ path, type })), edges };
}

function mermaid({ nodes, edges }: Drawing): string[] {
  const ids = new Map(nodes.map(({ path }, index) => [path, `n${index}`]));
  const escaped = (text: string): string =>
    text.replace(/[^\p{L}\p{N} _.:/-]/gu, (character) => `#${character.codePointAt(0)};`);
  return [
    'flowchart LR',
    ...nodes.map(({ path, type }) => `  ${ids.get(path)}["${escaped(path)}<br>${escaped(type)}"]`),
    ...edges.map(({ from, to, kind }) => `  ${ids.get(from)} ${kind === 'needs' ? '-->' : '-.-'} ${ids.get(to)}`),
  ];
}

function dot({ nodes, edges }: Drawing): string[] {
  const quoted = JSON.stringify;
  return [
    'digraph {',
    '  rankdir=LR; node [shape=box];',
    ...nodes.map(({ path, type }) => `  ${quoted(path)} [label=${quoted(`${path}\n${type}`)}];`),
    ...edges.map(
      ({ from, to, kind }) =>
        `  ${quoted(from)} -> ${quoted(to)}${kind === 'holds' ? ' [style=dashed, arrowhead=none]' : ''};`,
    ),
    '}',
  ];
}

export function graph(name: string, flags: CommonFlags & { format: 'mermaid' | 'dot' }): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    const drawing = drawingOf(await stacks.resources(name));
    if (flags.json) printJson(drawing);
    else print(printable({ mermaid, dot }[flags.format](drawing).join('\n')));
  });
}
