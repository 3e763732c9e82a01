// Checks the manual's links, its length and its TypeScript samples. Then it runs the `sh` blocks of the README, the
// tutorial and the guides, or of the pages that it is given, each page in a scratch folder with scratch state.
// A `yaml` block that starts with `# NAME.yaml` is written to that file.
// A command must exit with 0, unless its comment says "exits with N". The lines of a `text` block that follows must be
// printed, in order; in them `…` stands for anything.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { brokenLinksIn } from './support/links.js';
import { faultsInSamples } from './support/samples.js';
import { Tally } from './support/tally.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const GUIDES = 'tutorial dev-and-prod secrets safety no-outage failures teams pipelines adoption terraform'.split(' ');
const GIVEN = process.argv.slice(2);
const PAGES = GIVEN.length > 0 ? GIVEN : ['README.md', ...GUIDES.map((name) => `docs/${name}.md`)];
const MAX_WORDS = 30_000;
const TIMEOUT_MS = 120_000;
const COMMAND = /^.*<<'(\w+)'\n[\s\S]*?\n\1$|^(?:.*\\\n)*[^#\n].*$/gm;
const ALREADY_RUN = /^(?:npm (?:install|ci|test)\s*(?:&&\s*|#.*|$))+/;
const SERVES = /^(?:npx )?convect (serve|console)\b[^#]*/;

function* blocksOf(page) {
  const blocks = [...readFileSync(join(ROOT, page), 'utf8').matchAll(/^```(\w*)\n([\s\S]*?)^```$/gm)];
  for (const [index, [, language, script]] of blocks.entries()) {
    const [, file] = /^# (\S+\.yaml)\n/.exec(script) ?? [];
    if (file) yield { commands: [`cat > ${file} <<'END'\n${script}END`], shown: [] };
    if (language !== 'sh') continue;
    const commands = script.match(COMMAND).map((command) => command.replace(ALREADY_RUN, ''));
    const [, next, output] = blocks[index + 1] ?? [];
    yield { commands: commands.filter(Boolean), shown: next === 'text' ? output.split('\n').filter(Boolean) : [] };
  }
}

/** A folder with the examples, where `convect` is this checkout's and no real cloud is configured. */
function shellIn(scratch) {
  const bin = join(scratch, 'bin');
  mkdirSync(bin);
  const scripts = { convect: 'exec node "$CHECKOUT/bin/convect.js" "$@"', npx: 'exec "$@"' };
  for (const [name, line] of Object.entries(scripts))
    writeFileSync(join(bin, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  cpSync(join(ROOT, 'examples'), join(scratch, 'examples'), { recursive: true });
  const PATH = bin + delimiter + process.env.PATH;
  const env = { PATH, CHECKOUT: ROOT, HOME: scratch };
  return { cwd: scratch, env, timeout: TIMEOUT_MS, encoding: 'utf8' };
}

/** It gets a free port, since the default one may be taken. */
async function probe([command, kind], shell) {
  const script = `exec ${command} --listen 127.0.0.1:0 --json`;
  const server = spawn('bash', ['-c', script], shell);
  const closed = once(server, 'close');
  let output = '';
  server.stderr.on('data', (chunk) => {
    output += chunk;
  });
  let answer;
  for await (const line of createInterface(server.stdout)) {
    const { url } = JSON.parse(line);
    answer = await fetch(kind === 'serve' ? new URL('/healthz', url) : url).catch(() => undefined);
    break;
  }
  server.kill('SIGINT');
  const [status] = await closed;
  return { status: answer?.ok ? status : 'no good answer', output };
}

/** Starts a command that ends with `&`, and waits for its first line. `stops` gets the function that ends it. */
async function start(command, shell, stops) {
  const child = spawn('bash', ['-c', `exec ${command}`], { ...shell, timeout: 0, stdio: ['ignore', 'pipe', 'ignore'] });
  const closed = once(child, 'close');
  stops.push(() => child.kill('SIGINT') && closed);
  const [status] = await Promise.race([closed, once(child.stdout, 'data').then(() => [0])]);
  return { status, output: '' };
}

async function run(command, shell, stops) {
  if (command.endsWith(' &')) return start(command.slice(0, -2), shell, stops);
  const [, variable, value] = /^export (\w+)=(\S+)/.exec(command) ?? [];
  if (variable) shell.env[variable] = value;
  const serves = SERVES.exec(command);
  if (serves) return probe(serves, shell);
  const [, folder] = /^cd (\S+)$/.exec(command) ?? [];
  const { status, stdout } = spawnSync('bash', ['-o', 'pipefail', '-c', `exec 2>&1\n${command}`], shell);
  if (folder) shell.cwd = resolve(shell.cwd, folder);
  return { status, output: stdout };
}

function missingFrom(output, shown) {
  const lines = output.split('\n').map((line) => line.trimEnd());
  let from = 0;
  return shown.filter((wanted) => {
    const pattern = new RegExp(`^${wanted.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*')}$`);
    const found = lines.findIndex((line, index) => index >= from && pattern.test(line));
    if (found >= 0) from = found + 1;
    return found < 0;
  });
}

/** Counts as `wc -w` does, but leaves out the pages that a script writes. */
function faultsInLength(pages) {
  const texts = pages.map((page) => readFileSync(join(ROOT, page), 'utf8'));
  const written = texts.filter((text) => !text.startsWith('<!-- Generated by scripts/'));
  const words = written.join('\n').match(/\S+/g).length;
  return words > MAX_WORDS ? [`It has ${words} words, and may have ${MAX_WORDS}.`] : [];
}

const tally = new Tally();
const docs = readdirSync(join(ROOT, 'docs'), { recursive: true }).map((name) => join('docs', name));
const manual = ['README.md', ...docs].filter((name) => name.endsWith('.md'));
for (const page of [...readdirSync(ROOT), ...docs])
  if (page.endsWith('.md')) tally.judge(`${page}: links`, brokenLinksIn(join(ROOT, page)));
tally.judge("The manual's length", faultsInLength(manual));
tally.judge('The TypeScript samples', faultsInSamples(ROOT, manual));
for (const page of PAGES) {
  const stops = [];
  const scratch = mkdtempSync(join(tmpdir(), 'convect-docs-'));
  const shell = shellIn(scratch);
  for (const { commands, shown } of blocksOf(page)) {
    const faults = [];
    let printed = '';
    for (const command of commands) {
      const [line] = command.split('\n');
      const expected = Number(/#.*exits with (\d)/.exec(line)?.[1] ?? 0);
      const { status, output } = await run(command, shell, stops);
      if (status !== expected) faults.push(`"${line}" gave ${status}, not ${expected}.`);
      printed += output;
    }
    faults.push(...missingFrom(printed, shown).map((line) => `It did not print: ${line}`));
    tally.judge(`${page}: ${commands[0]?.split('\n')[0]}`, faults.length > 0 ? [...faults, printed] : []);
  }
  for (const stop of stops) await stop();
  rmSync(scratch, { recursive: true });
}
tally.finish();
