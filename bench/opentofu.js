#!/usr/bin/env node
// The same workloads and steps on OpenTofu, with its built-in terraform_data resource and a local state file.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const data = (n, input) => ({
  terraform_data: Object.fromEntries(Array.from({ length: n }, (_, i) => [`r${i}`, { input: input(i) }])),
});
const out = (i) => `\${terraform_data.r${i}.output}`;

const configs = {
  wide: (n, rev) => ({
    resource: data(n, (i) => (i === n - 1 ? `rev${rev}` : `v${i}`)),
    output: { last: { value: out(n - 1) } },
  }),
  chain: (n, rev) => ({
    resource: data(n, (i) => (i === 0 ? 'first' : out(i - 1) + (i === n - 1 ? `-rev${rev}` : ''))),
    output: { last: { value: out(n - 1) } },
  }),
  nested: (n, rev) => ({
    module: { group: { source: './member', count: n / 5, label: 'm${count.index}' } },
    resource: data(1, () => `\${module.group[${n / 5 - 1}].label}-rev${rev}`),
    output: { last: { value: out(0) } },
  }),
};
const member = {
  variable: { label: {} },
  resource: data(5, (i) => (i === 0 ? '${var.label}' : out(i - 1))),
  output: { label: { value: out(4) } },
};

for (const spec of process.argv.slice(2)) {
  const [kind, size] = spec.split(':');
  const cwd = mkdtempSync(join(tmpdir(), 'bench-'));
  const write = (rev) => writeFileSync(join(cwd, 'main.tf.json'), JSON.stringify(configs[kind](Number(size), rev)));
  const tofu = (...args) => {
    const started = performance.now();
    execFileSync(process.env.TOFU ?? 'tofu', [...args, '-no-color'], { cwd, stdio: 'pipe', maxBuffer: 2 ** 30 });
    return Number(((performance.now() - started) / 1000).toFixed(3));
  };
  mkdirSync(join(cwd, 'member'));
  writeFileSync(join(cwd, 'member/main.tf.json'), JSON.stringify(member));
  write(0);
  tofu('init');
  const figures = { workload: spec, create: tofu('apply', '-auto-approve'), unchanged: tofu('apply', '-auto-approve') };
  write(1);
  figures.one_change = tofu('apply', '-auto-approve');
  figures.list = tofu('state', 'list');
  figures.delete = tofu('destroy', '-auto-approve');
  console.log(JSON.stringify(figures));
  rmSync(cwd, { recursive: true });
}
