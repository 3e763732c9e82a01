import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { expect, test } from 'vitest';
import { unpack } from '../../src/guest/init/archive.js';
import { folderWith } from '../api/support.js';

function tarOf(entries) {
  const blocks = entries.flatMap(({ content = '', ...fields }) => {
    const header = new Header({ type: 'File', mode: 0o644, size: content.length, ...fields });
    header.encode();
    return [header.block, Buffer.from(content.padEnd(Math.ceil(content.length / 512) * 512, '\0'))];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

/** One empty file. */
function zipOf(name) {
  const [local, central, end] = [Buffer.alloc(30), Buffer.alloc(46), Buffer.alloc(22)];
  local.write('PK\x03\x04');
  local.writeUInt16LE(name.length, 26);
  central.write('PK\x01\x02');
  central.writeUInt16LE(name.length, 28);
  end.write('PK\x05\x06\0\0\0\0\x01\0\x01\0');
  end.writeUInt32LE(46 + name.length, 12);
  end.writeUInt32LE(30 + name.length, 16);
  return Buffer.concat([local, Buffer.from(name), central, Buffer.from(name), end]);
}

function place() {
  const outer = folderWith({ secret: 'kept' });
  const into = join(outer, 'into');
  function extract(bytes, strip = 0) {
    writeFileSync(join(outer, 'archive'), bytes);
    return unpack(join(outer, 'archive'), into, strip);
  }
  return { outer, into, extract };
}

const symlink = (path, linkpath) => ({ type: 'SymbolicLink', path, linkpath });

test('files and links that stay inside are unpacked, again and again', async () => {
  const { into, extract } = place();
  const hard = { type: 'Link', path: 'top/hard', linkpath: 'top/..a/file' };
  const entries = [
    { type: 'Directory', path: 'top/' },
    { path: 'top/..a/file', content: 'text' },
    symlink('top/b/soft', '../..a/file'),
    hard,
  ];
  for (const bytes of [tarOf(entries), gzipSync(tarOf(entries))]) await extract(bytes, 1);
  await extract(zipOf('c/empty'));
  expect(['b/soft', 'hard', 'c/empty'].map((name) => readFileSync(join(into, name), 'utf8'))).toEqual([
    'text',
    'text',
    '',
  ]);
});

test.each([
  ['a parent', () => [{ path: 'a/../../out' }]],
  ['an absolute name', (outer) => [{ path: join(outer, 'out') }]],
  ['a symbolic link', () => [symlink('link', '..'), { path: 'link/out' }]],
  ['a hard link', () => [{ type: 'Link', path: 'link', linkpath: '../secret' }]],
])('an entry that leaves by %s is refused before anything is written', async (_, entries) => {
  const { outer, extract } = place();
  await expect(extract(tarOf([{ path: 'first' }, ...entries(outer)]))).rejects.toThrow(/the entry .* would leave/);
  expect(readdirSync(outer)).toEqual(['archive', 'secret']);
});

test('links that leave only together, or that were there before, are not written through', async () => {
  const { outer, into, extract } = place();
  const chain = [symlink('here', '.'), symlink('up', 'here/..'), { path: 'up/out' }];
  await expect(extract(tarOf(chain))).rejects.toThrow('would leave');
  mkdirSync(join(into, 'old'));
  symlinkSync(join(outer, 'secret'), join(into, 'old/file'));
  await extract(tarOf([{ path: 'old/file', content: 'new' }]));
  expect([readFileSync(join(outer, 'secret'), 'utf8'), existsSync(join(outer, 'out'))]).toEqual(['kept', false]);
});

test('a zip that leaves, a device, and what is no whole archive are refused', async () => {
  const { into, extract } = place();
  await expect(extract(zipOf('../out'))).rejects.toThrow('../out');
  await expect(extract(tarOf([{ type: 'CharacterDevice', path: 'null' }]))).rejects.toThrow('is not a file');
  const whole = tarOf([{ path: 'big', content: 'x'.repeat(5000) }]);
  for (const bytes of ['<html>Not found</html>', '', whole.subarray(0, 2000), gzipSync(whole).subarray(0, 60)])
    await expect(extract(bytes)).rejects.toThrow();
  expect(existsSync(into)).toBe(false);
});
