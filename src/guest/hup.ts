// cfn-hup's hooks: each watches a path, and runs an action when its value changes.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readIfPresent, statePath, writePrivate } from './disk.js';
import { asText, Field } from './fields.js';
import { readIni } from './ini.js';
import { log, messageOf } from './log.js';
import { keepMetadata, keptMetadata, valueAt } from './metadata.js';
import { failureOf, run } from './programs.js';
import type { QueryApi, ResourceDetail } from './query-api.js';

export interface Hook {
  readonly name: string;
  readonly triggers: readonly string[];
  readonly resource: string;
  readonly member: keyof ResourceDetail;
  /** Inside the metadata. */
  readonly path: string;
  readonly action: string;
  readonly user: string | undefined;
}

const TRIGGERS = ['post.add', 'post.update', 'post.remove'];
/** Linux starts no program that has a longer variable. */
const MAX_VARIABLE_BYTES = 131_000;

export function hookOf(name: string, section: Field): Hook {
  const triggers = section
    .at('triggers')
    .text()
    .split(/[\s,]+/)
    .filter(Boolean);
  const unknown = triggers.find((trigger) => !TRIGGERS.includes(trigger));
  if (unknown) section.at('triggers').refuse(`has ${unknown}, which is none of ${TRIGGERS.join(', ')}`);
  const [, resource = '', id, metadata, path = ''] =
    /^Resources\.([^.]+)(?:(\.PhysicalResourceId)|(\.Metadata)(?:\.(.+))?)?$/.exec(section.at('path').text()) ??
    section
      .at('path')
      .refuse('must be Resources.NAME, Resources.NAME.PhysicalResourceId or Resources.NAME.Metadata[.KEY]');
  const member = metadata ? 'metadata' : id ? 'physicalId' : 'updated';
  return {
    name,
    triggers,
    resource,
    member,
    path,
    action: section.at('action').text(),
    user: section.at('runas').optionalText(),
  };
}

/** From files, and folders of files. Of two hooks with one name, the later counts. */
export function readHooks(places: readonly string[]): Hook[] {
  const isHookFile = (path: string): boolean => statSync(path).isFile() && !/(~|\.bak)$/.test(path);
  const files = places
    .filter(existsSync)
    .flatMap((place) =>
      statSync(place).isDirectory()
        ? readdirSync(place)
            .sort()
            .map((name) => join(place, name))
        : place,
    )
    .filter(isHookFile);
  return [...new Map(files.flatMap((file) => readIni(file).entries()))].map(([name, section]) => hookOf(name, section));
}

export function triggerOf(before: unknown, now: unknown): string | undefined {
  if (isDeepStrictEqual(before, now)) return undefined;
  return before === null ? 'post.add' : now === null ? 'post.remove' : 'post.update';
}

async function fire({ name, action, user }: Hook, before: unknown, now: unknown): Promise<void> {
  const values = Object.entries({ CFN_OLD_METADATA: asText(before), CFN_NEW_METADATA: asText(now) });
  const fitting = values.filter(([, text]) => Buffer.byteLength(text) <= MAX_VARIABLE_BYTES);
  const asUser = user && user !== userInfo().username ? ['runuser', '-u', user, '--'] : [];
  const env = { ...process.env, ...Object.fromEntries(fitting) };
  const outcome = await run([...asUser, '/bin/sh', '-c', action], { env });
  if (outcome.code !== 0) throw new Error(failureOf(`The hook ${name}`, outcome));
}

/** What a hook saw last is recorded only once its action has worked, so a failed one runs again. */
async function check(hook: Hook, stack: string, detail: ResourceDetail, applied: unknown): Promise<void> {
  const record = statePath('hooks', JSON.stringify([stack, hook.name, hook.resource, hook.member, hook.path]));
  const now = valueAt(detail[hook.member], hook.path) ?? null;
  // A new hook starts from what cfn-init applied, so it misses no update that came between the two.
  const first = hook.member === 'metadata' && applied !== undefined ? (valueAt(applied, hook.path) ?? null) : now;
  const seen = readIfPresent(record);
  if (seen === undefined) writePrivate(record, JSON.stringify(first));
  const before = seen === undefined ? first : Field.parse(seen, record).value;
  const trigger = triggerOf(before, now);
  if (!trigger) return;
  if (hook.triggers.includes(trigger)) {
    log(`Running the hook ${hook.name} for ${trigger}`);
    await fire(hook, before, now);
  }
  writePrivate(record, JSON.stringify(now));
}

/** One failure does not stop the other hooks. Gives whether there was none. */
export async function checkHooks(hooks: readonly Hook[], api: QueryApi, stack: string): Promise<boolean> {
  let isWell = true;
  function report(error: unknown): undefined {
    log(messageOf(error));
    isWell = false;
  }
  for (const resource of new Set(hooks.map((hook) => hook.resource))) {
    const detail = await api.describe(stack, resource).catch(report);
    if (!detail) continue;
    const applied = keptMetadata(resource);
    // An action that calls cfn-init without keys reads this copy.
    keepMetadata(detail.metadata, resource);
    for (const hook of hooks) if (hook.resource === resource) await check(hook, stack, detail, applied).catch(report);
  }
  return isWell;
}
