import { startLog } from '../log.js';
import { metadataOf, type Target, valueAt } from '../metadata.js';
import { metadataCommand } from './options.js';

export const cfnGetMetadata = metadataCommand('cfn-get-metadata', "Print a resource's metadata")
  .option('-k, --key <path>', 'print only this member, such as a.b')
  .action(async (options: Target & { key?: string; verbose?: boolean }) => {
    startLog('cfn-get-metadata', options.verbose);
    const value = valueAt((await metadataOf(options)).value ?? {}, options.key ?? '');
    if (value === undefined) throw new Error(`The metadata has no key ${options.key}.`);
    process.stdout.write(`${typeof value === 'string' ? value : JSON.stringify(value, null, 2)}\n`);
  });
