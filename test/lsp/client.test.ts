import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { createProtocolConnection } from 'vscode-languageserver-protocol/node';
import { edited, folderWith, HEAD } from './support.js';

const TEMPLATE = `${HEAD}resources:
  net:
    type: OS::Neutron::Net
    properties:
      nmae: web
  child:
    type: child.yaml
    properties: {network: {get_resource: net}}
`;

test('a client gets diagnostics, completion, hover, definition and rename over stdio', async () => {
  const folder = folderWith({ 'child.yaml': `${HEAD}parameters:\n  network: {type: string}\n` });
  const uriOf = (name) => pathToFileURL(join(folder, name)).href;
  const command = fileURLToPath(new URL('../../bin/convect.js', import.meta.url));
  const server = spawn(process.execPath, [command, 'lsp', '--stdio', '--state', folder], { cwd: folder });
  onTestFinished(() => void server.kill());
  const client = createProtocolConnection(server.stdout, server.stdin);
  const uri = uriOf('main.yaml');
  const published = new Map();
  client.onNotification('textDocument/publishDiagnostics', (sent) => void published.set(sent.uri, sent.diagnostics));
  client.listen();
  const messages = () => expect.poll(() => published.get(uri)?.map(({ message }) => message), { timeout: 60_000 });
  const open = (uri, text) =>
    client.sendNotification('textDocument/didOpen', { textDocument: { uri, languageId: 'yaml', version: 1, text } });
  const ask = (what, line, character, more = {}) =>
    client.sendRequest(`textDocument/${what}`, { textDocument: { uri }, position: { line, character }, ...more });

  await client.sendRequest('initialize', { processId: null, rootUri: uriOf(''), capabilities: {} });
  await client.sendNotification('initialized', {});
  await open(uri, TEMPLATE);
  await messages().toEqual(['Unknown property "nmae"\nDid you mean "name"?']);
  const [{ range }] = published.get(uri);
  expect(range).toEqual({ start: { line: 5, character: 6 }, end: { line: 5, character: 10 } });

  const name = (await ask('completion', 5, 7)).find(({ label }) => label === 'name');
  expect(name.textEdit).toEqual({ range, newText: 'name' });
  expect((await ask('hover', 3, 14)).contents.value).toContain('OS::Neutron::Net');
  expect(await ask('definition', 8, 42)).toMatchObject({ uri, range: { start: { line: 2, character: 2 } } });
  expect(await ask('definition', 8, 19)).toMatchObject({ uri: uriOf('child.yaml'), range: { start: { line: 2 } } });
  const { changes } = await ask('rename', 2, 3, { newName: 'lan' });
  expect(edited(TEMPLATE, changes[uri])).toBe(TEMPLATE.replace(/\bnet\b/g, 'lan'));
  await expect(ask('rename', 2, 3, { newName: 'child' })).rejects.toThrow('already exists');
  expect(await ask('hover', 99, 99)).toBeNull();

  const contentChanges = [{ range, text: 'name' }];
  await client.sendNotification('textDocument/didChange', { textDocument: { uri, version: 2 }, contentChanges });
  await messages().toEqual([]);
  await open(uriOf('child.yaml'), HEAD);
  await messages().toEqual([expect.stringContaining('"network"')]);
  await client.sendNotification('textDocument/didClose', { textDocument: { uri: uriOf('child.yaml') } });
  await messages().toEqual([]);

  await client.sendRequest('shutdown');
  await client.sendNotification('exit');
  expect((await once(server, 'exit'))[0]).toBe(0);
});
