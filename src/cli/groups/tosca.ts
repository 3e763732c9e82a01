import type { Command } from 'commander';
import { stackCommand, takingTemplate } from '../flags.js';

export function addTosca(program: Command): void {
  const tosca = program.command('tosca').description('turn TOSCA into HOT');
  takingTemplate(stackCommand(tosca, 'solve <file>', "choose from the cloud's offer, and print the HOT"))
    .option('--out <dir>', 'write template.yaml there, with the templates that it nests')
    .option('--no-quota-check', 'choose as if there were no quotas')
    .action(async (file, flags) => (await import('../commands/tosca.js')).solve(file, flags));
}
