import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { complete } from '../../src/lsp/completion.js';
import { diagnose } from '../../src/lsp/diagnostics.js';
import { hover } from '../../src/lsp/hover.js';
import { definition, references } from '../../src/lsp/navigation.js';
import { rename } from '../../src/lsp/rename.js';
import { Types } from '../../src/lsp/types.js';
import { Workspace } from '../../src/lsp/workspace.js';
import { catalogWith } from '../../src/registry/catalog.js';
import { builtinTypes, validate } from '../../src/runtime/index.js';

export const builtins = builtinTypes(catalogWith());
export const HEAD = 'heat_template_version: 2021-04-16\n';

export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'convect-editor-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

export const edited = (text, edits) => TextDocument.applyEdits(TextDocument.create('', '', 0, text), edits);

/** An editor on a folder with these files. In a text that is opened, `‸` is the cursor. */
export function editor(files = {}, environments = []) {
  const folder = folderWith(files);
  const workspace = new Workspace();
  workspace.roots = [folder];
  const project = { workspace, builtins, environments: environments.map((name) => join(folder, name)) };
  const nameOf = (uri) => fileURLToPath(uri).slice(folder.length + 1);
  const placeOf = (found) => found && `${nameOf(found.uri)}:${found.range.start.line}:${found.range.start.character}`;
  return (marked, name = 'main.yaml') => {
    const text = marked.replace('‸', '');
    const source = workspace.edit(pathToFileURL(join(folder, name)).href, text);
    const position = TextDocument.create('', '', 0, text).positionAt(marked.indexOf('‸'));
    const ask = (feature, ...more) => feature(source, new Types(project, source), source.offsetAt(position), ...more);
    return {
      diagnostics: () => diagnose(project, source, validate),
      labels: () => ask(complete).map(({ label }) => label),
      accept: (label) => edited(text, [ask(complete).find((item) => item.label === label).textEdit]),
      hover: () => ask(hover)?.contents.value,
      definition: () => placeOf(ask(definition)),
      references: () => ask(references, false).map(placeOf),
      rename: (to) =>
        Object.fromEntries(
          Object.entries(ask(rename, to)?.changes ?? {}).map(([uri, edits]) => [
            nameOf(uri),
            edited(workspace.read(fileURLToPath(uri)).written, edits),
          ]),
        ),
    };
  };
}
