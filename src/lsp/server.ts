// Answers the Language Server Protocol on a connection.

import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type Connection,
  LSPErrorCodes,
  ResponseError,
  type TextDocumentPositionParams,
  TextDocumentSyncKind,
  TextDocuments,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { messageOf } from '../app/index.js';
import type { KnownType } from '../registry/catalog.js';
import { complete } from './completion.js';
import { diagnose, type Validate } from './diagnostics.js';
import { hover } from './hover.js';
import { definition, references } from './navigation.js';
import { prepareRename, rename } from './rename.js';
import type { Source } from './source.js';
import { type Project, Types } from './types.js';
import { fileOf, Workspace } from './workspace.js';

const PAUSE_MS = 150;

export interface ServerOptions {
  readonly builtins: ReadonlyMap<string, KnownType>;
  readonly environments: readonly string[];
  readonly validate: Validate;
}

/** Gives a function that asks for a check of every buffer, since any may use the one that changed. */
function checker(connection: Connection, project: Project, validate: Validate): (first?: Source) => void {
  let timer: NodeJS.Timeout | undefined;
  let latest = 0;
  async function checkAll(round: number, first?: Source): Promise<void> {
    for (const source of new Set([...(first ? [first] : []), ...project.workspace.open])) {
      try {
        const diagnostics = await diagnose(project, source, validate);
        if (round !== latest) return;
        await connection.sendDiagnostics({ uri: source.uri, diagnostics });
      } catch (error) {
        connection.console.error(`Cannot check ${source.file}: ${messageOf(error)}`);
      }
      await nextTurn();
    }
  }
  return (first) => {
    clearTimeout(timer);
    timer = setTimeout(checkAll, PAUSE_MS, ++latest, first);
  };
}

export function serve(connection: Connection, { builtins, environments, validate }: ServerOptions): void {
  const workspace = new Workspace();
  const project = { workspace, builtins, environments };
  const check = checker(connection, project, validate);

  connection.onInitialize(({ workspaceFolders, rootUri }) => {
    const uris = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
    workspace.roots = uris.map((uri) => fileOf(uri).replace(/(?<=.)[/\\]$/, ''));
    return {
      serverInfo: { name: 'convect' },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
        completionProvider: { triggerCharacters: [' ', ':', '[', '{', '"'] },
        hoverProvider: true,
        definitionProvider: true,
        referencesProvider: true,
        renameProvider: { prepareProvider: true },
      },
    };
  });

  const documents = new TextDocuments(TextDocument);
  documents.onDidChangeContent(({ document }) => check(workspace.edit(document.uri, document.getText())));
  documents.onDidSave(() => check());
  documents.onDidClose(async ({ document: { uri } }) => {
    workspace.close(uri);
    check();
    await connection.sendDiagnostics({ uri, diagnostics: [] });
  });

  function answer<P extends TextDocumentPositionParams, R>(
    feature: (source: Source, types: Types, offset: number, request: P) => R,
  ): (request: P) => R | undefined {
    return (request) => {
      const source = workspace.find(fileOf(request.textDocument.uri));
      try {
        return source && feature(source, new Types(project, source), source.offsetAt(request.position), request);
      } catch (error) {
        throw new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error));
      }
    };
  }
  connection.onCompletion(answer(complete));
  connection.onHover(answer(hover));
  connection.onDefinition(answer(definition));
  connection.onReferences(
    answer((source, types, offset, { context }) => references(source, types, offset, context.includeDeclaration)),
  );
  connection.onPrepareRename(answer(prepareRename));
  connection.onRenameRequest(answer((source, types, offset, { newName }) => rename(source, types, offset, newName)));

  documents.listen(connection);
  connection.listen();
}
