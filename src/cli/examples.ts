// An example for each command's help.
import type { Command } from 'commander';

/** By the command's words, what follows them. */
export const EXAMPLES: Readonly<Record<string, string>> = {
  validate: 'web.yaml -e prod.yaml',
  plan: 'web web.yaml -e prod.yaml --out web.plan',
  up: 'web web.yaml -e prod.yaml -P flavor=m1.small --cloud prod',
  down: 'web',
  drift: 'web --fix',
  rollback: 'web --to 3',
  'tosca solve': 'service.yaml -P cpus=2 --out solved',
  list: '--json',
  show: 'web --timing',
  resources: 'web',
  outputs: 'web url',
  events: 'web --last 20 --follow',
  history: 'web',
  graph: 'web --format dot',
  console: '--cloud prod',
  suspend: 'web',
  resume: 'web',
  check: 'web',
  cancel: 'web --rollback',
  'mark-unhealthy': 'web workers/2/server --reason "its disk is full"',
  protect: 'web database/volume',
  unprotect: 'web database/volume',
  signal: 'web grow',
  'hook list': 'web',
  'hook clear': 'web database',
  abandon: 'web --out web.json',
  adopt: 'web --from-heat --cloud prod',
  import: 'shop --out shop --tag shop --dry-run',
  forget: 'web volume',
  move: 'web db data/database',
  'snapshot create': 'web before-upgrade',
  'snapshot list': 'web',
  'snapshot restore': 'web before-upgrade',
  'snapshot delete': 'web before-upgrade',
  types: 'OS::Nova::Server',
  'template publish': 'mydb database.yaml --type Example::Database',
  'template list': '--type Example::Database',
  'template show': 'mydb',
  'template unpublish': 'mydb',
  'template generate': 'OS::Nova::Server > server.yaml',
  init: 'shop --language ts',
  test: 'shop --junit results.xml',
  synth: 'stack.ts --out stack.yaml',
  convert: 'stack.yaml --out stack.ts',
  bindings: 'database.yaml --out database.ts',
  lsp: '',
  schema: '> hot.schema.json',
  completion: 'bash',
  'cloud check': '--cloud prod',
  sandbox: '--listen 127.0.0.1:5000',
  'sandbox seed': '--from-cloud prod',
  serve: '--config convect.yaml',
  worker: '--config convect.yaml',
  'db migrate': '--config convect.yaml',
  'db backup': 'backup.db',
  'db copy': 'postgres://convect@db.example.com/convect',
  'db rotate-key': '--config convect.yaml',
};

export function addExamples(parent: Command, words: readonly string[] = []): void {
  for (const command of parent.commands) {
    const own = [...words, command.name()];
    const example = EXAMPLES[own.join(' ')];
    if (example !== undefined) command.addHelpText('after', `\nExample:\n  ${['convect', ...own, example].join(' ')}`);
    addExamples(command, own);
  }
}
