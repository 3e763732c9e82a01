#!/usr/bin/env node
// While one project sends the worst legal input of each kind, how does another fare? bench/README.md has the method.
// Usage: node bench/hostile.js [--seconds N] [--db POSTGRES_URL] [KIND...]. It exits with 1 if a kind misses a target.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { call, complete, create, peakMegabytes, percentile, withService } from './support.js';

const TARGET_MS = 250;
const INTERVAL_MS = 20;
const OPERATION_MS = 30_000;
const SENDERS = 2;
const CLUSTER_SIZE = 3;
const BODY_BYTES = 12_000_000;

const { values: flags, positionals } = parseArgs({
  options: { seconds: { type: 'string', default: '60' }, db: { type: 'string' } },
  allowPositionals: true,
});

const many = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`r${n}`, make(n)]));
const hot = (resources, more) => ({ heat_template_version: 'wallaby', resources, ...more });
const value = (given) => ({ type: 'OS::Heat::Value', properties: { value: given } });
const yaql = (expression) => ({ yaql: { expression, data: {} } });
const grown = (text, times) => ({ str_replace: { template: '@'.repeat(times), params: { '@': text } } });
const seed = { type: 'OS::Heat::RandomString', properties: { length: 100 } };
const late = { get_attr: ['seed', 'value'] };
const items = Array.from({ length: 999 }, (_, n) => `${n}`);
const copies = { repeat: { for_each: { A: items, B: items }, template: 'A-B' } };
const patterned = (make) => (round) =>
  hot(
    {},
    {
      parameters: many(50, (n) => ({
        type: 'string',
        default: `${'a'.repeat(40)}!${round}.${n}`,
        constraints: [{ allowed_pattern: make(n) }],
      })),
    },
  );
const yamlWith = (text) =>
  `heat_template_version: wallaby\nresources:\n  r: {type: OS::Heat::None, properties: {a: ${text}}}\n`;

/** Each gives a template. `round` differs each time, so that no cache helps. */
const KINDS = {
  resources: () => hot(many(100_000, (n) => value(`v${n}`))),
  'resources-with-a-fault': () => hot({ ...many(100_000, (n) => value(`v${n}`)), last: { type: 'Nothing' } }),
  'dense-yaml': () => yamlWith(`[${'a,'.repeat(BODY_BYTES / 2)}a]`),
  'dense-json': () => hot(many(36, () => value(Array(22_000).fill({})))),
  'dense-numbers': () => hot(many(28, () => value(Array(199_000).fill(0)))),
  calls: () =>
    hot(
      many(25, () => value(Array(19_999).fill({ get_param: 'p' }))),
      { parameters: { p: { type: 'string', default: 'p' } } },
    ),
  aliases: () =>
    yamlWith(`[&a0 [x, x], ${Array.from({ length: 19 }, (_, n) => `&a${n + 1} [*a${n}, *a${n}]`).join(', ')}]`),
  // This kind's stacks are never deleted, and all are read again in each round.
  hoard: () => hot(many(37, (n) => value(grown(grown(`${n}`.padEnd(100), 1000), 39)))),
  'slow-patterns': patterned(() => '(?=a)(a+)+$'),
  'long-patterns': patterned((n) => `${'a{1,999}'.repeat(2400)}${n}`),
  yaql: () => hot(many(200, (n) => value(yaql(`range(${n}, 300000).select($ * 2).sum()`)))),
  repeat: () => hot(many(50, () => value(copies))),
  'late-values': () => hot({ seed, ...many(100, () => value(grown(grown(late, 1000), 39))) }),
  outputs: () => hot({ seed }, { outputs: many(100, () => ({ value: grown(grown(late, 10_000), 30) })) }),
  // One stack is made, and its resources and events are then listed over and over, through both APIs.
  listings: () => hot(many(100_000, (n) => value(`v${n}`))),
  group: () =>
    hot({ g: { type: 'OS::Heat::ResourceGroup', properties: { count: 100_000, resource_def: value('%index%') } } }),
  'group-of-large-members': () =>
    hot({
      g: {
        type: 'OS::Heat::ResourceGroup',
        properties: { count: 100_000, resource_def: value(`%index%${'x'.repeat(100_000)}`) },
      },
    }),
};

const bodyOf = (stack_name, template) => JSON.stringify({ stack_name, template });
const unique = () => `s${randomBytes(6).toString('hex')}`;

/** Creates, reads and deletes. It gives up waiting when time is up, and counts the replies that refuse or fail. */
async function sendHostile(url, makeBody, isOver, figures) {
  async function send(address, method, body) {
    const reply = await fetch(address, { method, body });
    if (reply.status >= 500) figures.faults++;
    else if (reply.status >= 400) figures.refused++;
    if (method !== 'GET' || address.includes('?resolve')) return reply.json().catch(() => ({}));
    return reply.body.pipeTo(new WritableStream());
  }
  const settled = async (href) => {
    while (!isOver() && /PROGRESS/.test((await send(`${href}?resolve_outputs=false`, 'GET')).stack?.stack_status))
      await sleep(200);
  };
  const hoard = [];
  // With `--auth none`, the query API acts in the project `demo`.
  while (!isOver()) {
    const href = (await send(`${url}/v1/demo/stacks`, 'POST', makeBody())).stack?.links[0].href;
    figures.sent++;
    if (!href) continue;
    await settled(href);
    if (figures.kind === 'hoard') {
      hoard.push(href);
      await Promise.all(hoard.map((each) => send(`${each}/resources`, 'GET')));
      continue;
    }
    const query = `${url}/?StackName=${href.split('/').at(-2)}&Action=`;
    const lists = [`${href}/resources`, `${href}/events`, `${query}ListStackResources`, `${query}DescribeStackEvents`];
    while (figures.kind === 'listings' && !isOver()) for (const list of lists) await send(list, 'GET');
    if (!isOver()) await send(href, 'GET');
    await send(href, 'DELETE');
    await settled(href);
  }
}

async function keepOperating(url, isOver, figures) {
  while (!isOver()) {
    const life = create(`${url}/v1/quiet`, bodyOf(unique(), hot({ a: value('a') }))).then(async (href) => {
      await call(href, undefined, 'DELETE');
      await complete(href);
      return true;
    });
    const isDone = await Promise.race([life.catch(() => false), sleep(OPERATION_MS, false, { ref: false })]);
    figures[isDone ? 'operations' : 'failedOperations']++;
    await sleep(200);
  }
}

async function measure(kind, services) {
  const urlAt = (index) => services[index % services.length].url;
  // Building a large body would stall this process's own clock, so that is done beforehand.
  const varies = KINDS[kind].length > 0;
  const fixed = Buffer.from(JSON.stringify(KINDS[kind](0)));
  let round = 0;
  const makeBody = () =>
    varies ? bodyOf(unique(), KINDS[kind](++round)) : new Blob([`{"stack_name":"${unique()}","template":`, fixed, '}']);
  const figures = { kind, sent: 0, refused: 0, faults: 0, operations: 0, failedOperations: 0 };
  const end = performance.now() + Number(flags.seconds) * 1000;
  const isOver = () => performance.now() > end;
  const samples = [];
  const sampler = setInterval(() => {
    const sent = performance.now();
    const reply = call(`${urlAt(samples.length)}/v1/quiet/stacks`);
    samples.push(
      reply.then(
        () => performance.now() - sent,
        () => Infinity,
      ),
    );
  }, INTERVAL_MS);
  for (let index = 0; index < SENDERS * services.length; index++)
    sendHostile(urlAt(index), makeBody, isOver, figures).catch(() => isOver() || figures.faults++);
  const operating = keepOperating(urlAt(0), isOver, figures);
  await sleep(end - performance.now());
  clearInterval(sampler);
  await operating;
  const times = await Promise.all(samples);
  const [p50, p99, max] = [0.5, 0.99, 1].map((share) => Math.round(percentile(times, share)));
  const alive = await Promise.all(
    services.map(({ url }) =>
      call(`${url}/v1/quiet/stacks`).then(
        () => true,
        () => false,
      ),
    ),
  );
  const died = alive.filter((each) => !each).length;
  const megabytes = died ? undefined : Math.round(Math.max(...services.map(({ pid }) => peakMegabytes(pid))));
  const isMet = p99 < TARGET_MS && died + figures.faults + figures.failedOperations === 0 && figures.operations > 0;
  return { ...figures, p50, p99, max, died, megabytes, isMet };
}

function withServices(count, options, work, started = []) {
  if (started.length === count) return work(started);
  return withService((url, pid) => withServices(count, options, work, [...started, { url, pid }]), {
    ...options,
    signal: 'SIGKILL',
  });
}

/** A database of its own for each kind, so that no kind's stacks outlive it. */
async function withCluster(work) {
  const admin = new (await import('pg')).default.Client(flags.db);
  const folder = mkdtempSync(join(tmpdir(), 'convect-bench-'));
  const name = `convect_bench_${unique()}`;
  await admin.connect();
  await admin.query(`create database ${name}`);
  try {
    const db = Object.assign(new URL(flags.db), { pathname: name }).href;
    return await withServices(CLUSTER_SIZE, { more: ['--db', db], sharedState: folder }, work);
  } finally {
    await admin.query(`drop database ${name} with (force)`);
    await admin.end();
    rmSync(folder, { recursive: true });
  }
}

process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ''} --max-old-space-size=1024`;
for (const kind of positionals.length > 0 ? positionals : Object.keys(KINDS)) {
  const work = (services) => measure(kind, services);
  const figures = await (flags.db ? withCluster(work) : withServices(1, {}, work));
  console.log(JSON.stringify(figures));
  if (!figures.isMet) process.exitCode = 1;
}
