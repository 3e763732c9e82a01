import * as fs from 'node:fs';
import { dirname } from 'node:path';
import mustache from 'mustache';
import { digestOf, scratchFolder } from '../disk.js';
import { asText, type Field } from '../fields.js';
import { log } from '../log.js';
import { mustRun } from '../programs.js';
import { absolutePath, type Downloads, type Section, type Step } from './step.js';

const [TYPE_BITS, SYMLINK_TYPE, PERMISSION_BITS] = [0o170000, 0o120000, 0o7777];

function modeOf(field: Field): number | undefined {
  if (field.isAbsent) return undefined;
  // YAML reads an unquoted 0644 as 420, so a number could mean two things.
  const isOctal = typeof field.value === 'string' && /^[0-7]{3,6}$/.test(field.value);
  return isOctal ? Number.parseInt(field.text(), 8) : field.refuse('must be octal digits in quotes, such as "000644"');
}

function contentOf(file: Field): Buffer {
  const text = asText(file.at('content').value);
  const encoding = file.at('encoding').optionalText() ?? 'plain';
  if (encoding === 'plain') return Buffer.from(text);
  if (encoding !== 'base64') file.at('encoding').refuse('must be plain or base64');
  if (/[^\w\s+/=-]/.test(text)) file.at('content').refuse('is not base64');
  return Buffer.from(text, 'base64');
}

function ownerOf(file: Field): (path: string) => Promise<unknown> {
  const [owner = '', group] = [file.at('owner').optionalText(), file.at('group').optionalText()];
  const owners = group ? `${owner}:${group}` : owner;
  return async (path) => owners && mustRun(['chown', '--no-dereference', '--', owners, path]);
}

function linkStep(path: string, file: Field): Step {
  const [target, own] = [file.at('content').text(), ownerOf(file)];
  return async (changes) => {
    const old = fs.lstatSync(path, { throwIfNoEntry: false });
    if (!old?.isSymbolicLink() || fs.readlinkSync(path) !== target) {
      log(`Linking ${path}`);
      fs.mkdirSync(dirname(path), { recursive: true });
      if (old) fs.unlinkSync(path);
      fs.symlinkSync(target, path);
      changes.add('files', path);
    }
    await own(path);
  };
}

function fileStep(path: string, file: Field, mode: number | undefined, downloads: Downloads): Step {
  const [source, context, own] = [file.at('source'), file.at('context'), ownerOf(file)];
  if (source.isAbsent && file.at('content').isAbsent) file.refuse('needs content or a source');
  const content = contentOf(file);
  const save = source.isAbsent || content.length > 0 ? undefined : downloads(source, file.at('authentication'));
  return async (changes) => {
    const old = fs.statSync(path, { throwIfNoEntry: false });
    const place = old ? fs.realpathSync(path) : path;
    fs.mkdirSync(dirname(place), { recursive: true });
    // It is finished in private and then moved, so nobody sees it half written or with the wrong mode.
    using scratch = scratchFolder(dirname(place));
    const draft = scratch.file('draft');
    if (save) await save(draft);
    else fs.writeFileSync(draft, content);
    if (!context.isAbsent) fs.writeFileSync(draft, mustache.render(fs.readFileSync(draft, 'utf8'), context.value));
    if (old) fs.chownSync(draft, old.uid, old.gid);
    await own(draft);
    fs.chmodSync(draft, (mode ?? old?.mode ?? 0o644) & PERMISSION_BITS);
    const now = fs.statSync(draft);
    const looksSame = old?.isFile() && now.mode === old.mode && now.uid === old.uid && now.gid === old.gid;
    if (looksSame && (await digestOf(place)) === (await digestOf(draft))) return;
    log(`Writing ${path}`);
    fs.renameSync(draft, place);
    changes.add('files', path);
  };
}

export const files: Section = (section, downloads) =>
  section.entries().map(([key, file]) => {
    const [path, mode] = [absolutePath(key, file), modeOf(file.at('mode'))];
    return ((mode ?? 0) & TYPE_BITS) === SYMLINK_TYPE ? linkStep(path, file) : fileStep(path, file, mode, downloads);
  });
