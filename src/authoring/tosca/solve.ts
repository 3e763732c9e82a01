// TOSCA to a goal, for a cloud and for the stack that it is to update.

import type { Client } from '../../app/index.js';
import { Refusal } from '../../engine/index.js';
import type { Origin, StackInput } from '../../loader/input.js';
import type { Cloud } from '../../plugin/index.js';
import { type Diagnostic, isMap, type Json, parseDocument, toPlain } from '../../template/index.js';
import { SourceFile } from '../../template/syntax/source-file.js';
import { type Generated, type Prices, recall, translate } from '../../tosca/index.js';
import type { ToscaSource } from './files.js';
import { offerOf } from './offer.js';

export interface ToscaOptions extends Pick<StackInput, 'parameters' | 'unset' | 'use'> {
  /** Without one, the result is a draft that is only good for `validate`. */
  readonly cloud?: Cloud;
  /** For published providers. */
  readonly templates?: Pick<Client, 'listTemplates'>;
  /** The stack to make or update. Without one, the HOT stands alone: the given inputs are its defaults. */
  readonly stack?: { readonly name: string; readonly stacks: Pick<Client, 'list' | 'show' | 'resources'> };
  readonly prices?: Prices;
  readonly skipQuotas?: boolean;
}

export interface SolvedTosca {
  readonly input: StackInput;
  /** The files of `input` that were generated, the template first. */
  readonly generated: readonly string[];
  readonly warnings: readonly Diagnostic[];
}

function environmentValues({ environments = [], files }: ToscaSource['input'], section: string): Record<string, Json> {
  const values = environments.map((file) => {
    // The engine reports what is wrong with an environment.
    const document = parseDocument(files[file] ?? '', file, () => {});
    const given = isMap(document) ? document.get(section) : undefined;
    return isMap(given) ? toPlain(given) : {};
  });
  return Object.assign({}, ...values);
}

async function earlierOf({ stack }: ToscaOptions): Promise<ReturnType<typeof recall> & { held: Set<unknown> }> {
  const exists = stack && (await stack.stacks.list()).some(({ name, id }) => [name, id].includes(stack.name));
  if (!stack || !exists) return { ...recall({}), held: new Set() };
  const { parameters } = await stack.stacks.show(stack.name, { outputs: false });
  const resources = await stack.stacks.resources(stack.name);
  return { ...recall(parameters), held: new Set(resources.map(({ physical_id }) => physical_id)) };
}

/** Throws a `Refusal` with diagnostics if the template is wrong or has no solution. */
export async function solveTosca(source: ToscaSource, options: ToscaOptions = {}): Promise<SolvedTosca> {
  const { cloud, parameters, unset = [], use, prices } = options;
  const earlier = await earlierOf(options);
  const kept = Object.entries(earlier.inputs).filter(([name]) => !unset.includes(name));
  const published = (await options.templates?.listTemplates()) ?? [];
  const { hot, diagnostics, sources } = await translate({
    ...source,
    defaults: environmentValues(source.input, 'parameter_defaults'),
    withheld: earlier.withheld.filter((name) => !unset.includes(name)),
    inputs: {
      ...Object.fromEntries(kept),
      ...environmentValues(source.input, 'parameters'),
      ...parameters,
    },
    offer: cloud && (await offerOf(cloud, earlier.held, !options.skipQuotas)),
    providers: published.map(({ name, type, default: isDefault }) => ({
      name,
      type,
      isDefault,
      isAsked: use?.includes(name) ?? false,
    })),
    prices,
    earlier: earlier.choices,
    keepsValues: !options.stack,
  });
  if (!hot) throw new Refusal('invalid', diagnostics.map(({ message }) => message).join('\n'), diagnostics);

  const files = new Map(Array.from(sources, ([name, text]) => [name, new SourceFile(text)]));
  const originsOf = ({ origins }: Generated): Origin[] =>
    origins.flatMap(({ path, place }) => {
      const position = files.get(place.file)?.positionOf(place);
      return position ? [{ path, file: place.file, ...position }] : [];
    });
  const template = 'solved.hot.yaml';
  const generated = [[template, hot] as const, ...hot.nested];
  const input = {
    ...source.input,
    template,
    files: { ...source.input.files, ...Object.fromEntries(generated.map(([name, { text }]) => [name, text])) },
    origins: Object.fromEntries(generated.map(([name, each]) => [name, originsOf(each)])),
    parameters,
    unset,
    use,
  };
  return { input, generated: generated.map(([name]) => name), warnings: diagnostics };
}
