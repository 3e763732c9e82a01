import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { Field, parseJson } from '../fields.js';
import { Http } from '../http.js';
import { applyInit, planInit } from '../init/index.js';
import { startLog } from '../log.js';
import { keepMetadata, metadataOf, type Target } from '../metadata.js';
import { metadataCommand } from './options.js';

async function metadataIn(file: string): Promise<Field> {
  const content = await (file === '-' ? text(process.stdin) : readFile(file, 'utf8'));
  return new Field(parseJson(content, file === '-' ? 'Standard input' : file), 'Metadata');
}

export const cfnInit = metadataCommand('cfn-init', 'Configure this server from AWS::CloudFormation::Init')
  .argument('[file]', 'read the metadata from this JSON file, or from standard input for -')
  .option('-c, --configsets <names>', 'the config sets to run, with commas between', 'default')
  .action(async (file: string | undefined, options: Target & { configsets: string; verbose?: boolean }) => {
    startLog('cfn-init', options.verbose);
    const metadata = await (file ? metadataIn(file) : metadataOf(options));
    const sets = options.configsets.split(',').map((name) => name.trim());
    const plan = planInit(metadata, sets, new Http(options));
    if (!file) keepMetadata(metadata.value, options.resource);
    await applyInit(plan);
  });
