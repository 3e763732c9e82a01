// The end of what the calling script has printed, which explains a failure to someone who cannot log in.
import { closeSync, existsSync, openSync, statSync } from 'node:fs';
import { endOf } from './programs.js';

const OWN_STDERR = '/proc/self/fd/2';
const CLOUD_INIT_OUTPUT = '/var/log/cloud-init-output.log';
/** Convect shows 1,000 characters of a reason. */
const SHOWN_BYTES = 900;

const isCloudInitRunning = (): boolean =>
  existsSync('/run/cloud-init/status.json') && !existsSync('/run/cloud-init/result.json');

export function endOfScriptOutput(): string {
  try {
    // A script shares its standard error with this process. cloud-init gives it a pipe that ends in its own log.
    const path = statSync(OWN_STDERR).isFile() ? OWN_STDERR : isCloudInitRunning() && CLOUD_INIT_OUTPUT;
    if (!path) return '';
    const descriptor = openSync(path, 'r');
    const text = endOf(descriptor, SHOWN_BYTES + 1);
    closeSync(descriptor);
    // Half a line could hold half a secret, which Convect would not know to mask.
    return (Buffer.byteLength(text) > SHOWN_BYTES ? text.replace(/^.*/, '') : text).trim();
  } catch {
    // The signal matters more than its reason.
    return '';
  }
}
