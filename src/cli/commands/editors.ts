// `lsp` and `schema`.

import { resolve } from 'node:path';
import { createConnection } from 'vscode-languageserver/node';
import { jsonSchema } from '../../lsp/json-schema.js';
import { serve } from '../../lsp/server.js';
import type { KnownType } from '../../registry/catalog.js';
import { catalogWith } from '../../registry/catalog.js';
import { builtinTypes, loadPlugins } from '../../runtime/index.js';
import type { CommonFlags, TemplateFlags } from '../options.js';
import { print } from '../output.js';
import { withValidator } from './check.js';

const typesFor = async ({ plugins }: CommonFlags): Promise<ReadonlyMap<string, KnownType>> =>
  builtinTypes(catalogWith(await loadPlugins(plugins)));

export async function lsp(flags: TemplateFlags): Promise<void> {
  // It reads `--stdio` itself, and from here on sends what a plugin logs to the editor.
  const connection = createConnection();
  const builtins = await typesFor(flags);
  const environments = (flags.environment ?? []).map((file) => resolve(file));
  await withValidator(flags, (validate) => {
    serve(connection, { builtins, environments, validate });
    return new Promise<void>((stop) => connection.onShutdown(() => stop()));
  });
}

export async function schema(flags: CommonFlags): Promise<void> {
  print(JSON.stringify(jsonSchema(await typesFor(flags))));
}
