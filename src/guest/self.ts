// The two builds of the tools: an executable that embeds Node.js, and a script for the distribution's Node.js.
import { realpathSync } from 'node:fs';
import { basename } from 'node:path';

/** Set by the build. */
declare const EMBEDS_NODE: boolean;

export const embedsNode = (): boolean => EMBEDS_NODE;

const scriptPath = (): string => String(process.argv[1]);

/** The name of the link that this process was started by. */
export const calledAs = (): string => basename(embedsNode() ? process.argv0 : scriptPath());

/** The command line that starts one of the tools from this build. */
export function toolCommand(...words: string[]): [string, ...string[]] {
  return [process.execPath, ...(embedsNode() ? [] : [realpathSync(scriptPath())]), ...words];
}
