// `template …`: the registry.
import type { PublishOptions } from '../../app/index.js';
import type { PublishScope } from '../../registry/registry.js';
import { loadInput } from '../../runtime/index.js';
import { parseDocument } from '../../template/index.js';
import { withBackend } from '../backend.js';
import type { CommonFlags } from '../options.js';
import { notice, print, printable, printJson, printTable } from '../output.js';

type ScopeFlags = CommonFlags & { readonly scope?: PublishScope };

export async function publish(name: string, file: string, flags: CommonFlags & PublishOptions): Promise<void> {
  const input = await loadInput(file);
  await withBackend(flags, async ({ stacks }) => {
    const published = await stacks.publish(name, input, {
      type: flags.type,
      scope: flags.scope,
      default: flags.default,
      replace: flags.replace,
    });
    if (flags.json) printJson(published);
    else
      print(
        `${name} is published for ${published.type} (${published.scope})${published.default ? ', as the default' : ''}.`,
      );
  });
}

export function unpublish(name: string, flags: ScopeFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    await stacks.unpublish(name, flags.scope);
    if (flags.json) printJson({ unpublished: name });
    else print(`${name} is no longer published. Stacks that use it keep their copy.`);
  });
}

export function list(flags: CommonFlags & { type?: string }): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    const all = await stacks.listTemplates(flags.type);
    if (flags.json) printJson(all);
    else
      printTable(
        ['NAME', 'TYPE', 'SCOPE', 'DEFAULT'],
        all.map((each) => [each.name, each.type, each.scope, each.default ? 'yes' : '']),
      );
  });
}

export function show(name: string, flags: ScopeFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    const shown = await stacks.showTemplate(name, flags.scope);
    if (flags.json) return printJson(shown);
    notice(`${name}: ${shown.type} (${shown.scope}), with the files ${Object.keys(shown.files).join(', ')}`);
    print(printable((shown.files[shown.template] ?? '').replaceAll('\r\n', '\n').trimEnd()));
  });
}

export function generate(type: string, flags: CommonFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    const text = await stacks.generate(type);
    if (flags.json) printJson(parseDocument(text, type, () => {}));
    else print(text.trimEnd());
  });
}
