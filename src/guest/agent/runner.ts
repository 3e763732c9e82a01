// Runs each deployment once, and signals its reply until the signal arrives.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent, STATE_FOLDER, writePrivate } from '../disk.js';
import { Field } from '../fields.js';
import { type Http, HttpError } from '../http.js';
import { log, messageOf } from '../log.js';
import { type Deployment, deploymentOf, failedReply, fitted } from './deployment.js';
import { callResource, loginOf } from './heat-session.js';
import { hookFor } from './hooks.js';

const INTERRUPTED = 'The server or its agent stopped while this deployment ran. It was not run again.';
/** Where heat-agents records what it has run, on a server that had it before. */
const HEAT_AGENTS_RECORDS = '/var/lib/heat-config/deployed';

async function signal({ inputs }: Deployment, body: string, http: Http): Promise<void> {
  const given = new Field(inputs, 'inputs');
  if (inputs.deploy_signal_id) {
    const [url, method] = [
      given.at('deploy_signal_id').text(),
      given.at('deploy_signal_verb').optionalText() ?? 'POST',
    ];
    await http.text({ url, method, headers: { 'content-type': 'application/json' }, body });
  } else if (inputs.deploy_queue_id) log('ZAQAR_SIGNAL is not supported, so no signal is sent');
  else if (inputs.deploy_auth_url) await callResource(http, loginOf(given, 'deploy_'), 'signal', body);
}

export class Runner {
  private readonly lackingHooks = new Set<string>();

  constructor(private readonly http: Http) {}

  /** Gives whether it did anything. */
  async advance(field: Field): Promise<boolean> {
    const deployment = deploymentOf(field);
    if (!deployment) return false;
    const { id, name, group } = deployment;
    const record = join(STATE_FOLDER, 'deployments', id);
    const [replyFile, sentFile] = [`${record}.reply`, `${record}.sent`];
    if (existsSync(sentFile) || existsSync(join(HEAT_AGENTS_RECORDS, `${id}.json`))) return false;

    if (!existsSync(replyFile)) {
      const hook = hookFor(group);
      if (!hook) {
        if (!this.lackingHooks.has(id)) log(`Deployment ${name} waits: there is no hook for the group ${group}`);
        this.lackingHooks.add(id);
        return false;
      }
      log(`Deployment ${name} (${id}): running with ${group}`);
      // This is what the next start finds if the hook never ends.
      writePrivate(replyFile, JSON.stringify(failedReply(INTERRUPTED)));
      const reply = fitted(await hook(deployment).catch((error) => failedReply(messageOf(error))));
      writePrivate(replyFile, JSON.stringify(reply));
      log(`Deployment ${name}: status ${reply.deploy_status_code ?? 0}`);
    }

    await signal(deployment, readIfPresent(replyFile) ?? '', this.http).catch((error) => {
      // A bad request stays bad. Any other refusal may pass, and a deleted deployment leaves the list.
      if (!(error instanceof HttpError) || ![400, 413].includes(error.status)) throw error;
      log(`Deployment ${name}: giving up on its signal. ${error.message}`);
    });
    writePrivate(sentFile, '');
    return true;
  }
}
