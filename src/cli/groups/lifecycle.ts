import type { Command } from 'commander';
import { confirming, stackCommand } from '../flags.js';
import { addAdoption } from './adoption.js';

const apply = () => import('../commands/apply.js');
const inspect = () => import('../commands/inspect.js');
const lifecycle = () => import('../commands/lifecycle.js');

export function addLifecycle(program: Command): void {
  const actions = {
    suspend: "suspend a stack's resources",
    resume: 'resume a suspended stack',
    check: 'check that each resource is well',
  };
  for (const [action, description] of Object.entries(actions)) {
    stackCommand(program, `${action} <name>`, description).action(async (name, flags) =>
      (await lifecycle()).act(name, action, flags),
    );
  }
  confirming(stackCommand(program, 'cancel <name>', 'stop the operation in progress'))
    .option('--rollback', 'then return to the last goal that was reached')
    .action(async (name, flags) => (await lifecycle()).cancel(name, flags));
  stackCommand(program, 'mark-unhealthy <name> <resource>', 'have the next "up" replace a resource')
    .option('--reason <text>', 'why')
    .option('--reset', 'mark it healthy again')
    .action(async (name, path, flags) => (await lifecycle()).markUnhealthy(name, path, flags));
  stackCommand(
    program,
    'protect <name> [resources...]',
    'protect a stack from deletion, or resources from being replaced, erased or deleted',
  ).action(async (name, paths, flags) => (await lifecycle()).protect(name, paths, true, flags));
  stackCommand(program, 'unprotect <name> [resources...]', 'undo "protect"').action(async (name, paths, flags) =>
    (await lifecycle()).protect(name, paths, false, flags),
  );

  stackCommand(program, 'signal <name> <resource>', 'send a signal to a resource, such as a scaling policy')
    .option('--data <json>', 'what the signal says')
    .option('--idempotency-key <key>', 'signals with the same key count once')
    .action(async (name, path, flags) => (await import('../commands/signal.js')).signal(name, path, flags));
  const hook = program.command('hook').description('see and clear the hooks at which resources wait');
  stackCommand(hook, 'list <name>', 'list the resources that wait').action(async (name, flags) =>
    (await import('../commands/signal.js')).listHooks(name, flags),
  );
  stackCommand(hook, 'clear <name> <resources...>', 'let resources go on').action(async (name, paths, flags) =>
    (await import('../commands/signal.js')).clearHooks(name, paths, flags),
  );

  addAdoption(program);

  const snapshot = program
    .command('snapshot')
    .description('save and restore a stack with the contents of its volumes and servers');
  stackCommand(snapshot, 'create <name> [snapshot]', 'take a snapshot').action(async (name, label, flags) =>
    (await lifecycle()).takeSnapshot(name, label, flags),
  );
  stackCommand(snapshot, 'list <name>', "list a stack's snapshots").action(async (name, flags) =>
    (await inspect()).snapshots(name, flags),
  );
  confirming(stackCommand(snapshot, 'restore <name> <snapshot>', 'return to a snapshot')).action(
    async (name, id, flags) => (await apply()).restore(name, id, flags),
  );
  confirming(stackCommand(snapshot, 'delete <name> <snapshot>', 'delete a snapshot')).action(async (name, id, flags) =>
    (await lifecycle()).deleteSnapshot(name, id, flags),
  );
}
