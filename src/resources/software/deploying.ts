// One action of a deployment: publish the work, and wait for the guest's answer.
import {
  type Context,
  type Deployment,
  GUEST_PACE,
  GuestFailure,
  isJsonMap,
  type Json,
  type ReadContext,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { digest } from '../shared/mime.js';
import type { Properties } from './deployment-properties.js';
import { derivedConfig, NO_CONFIG, runsFor, type Source } from './derived-config.js';
import { deliver } from './polling.js';
import { signalsIn } from './temp-urls.js';
import { closeSignalContainer } from './transports.js';

type Answer = Record<string, Json>;
type Outcome = Pick<Deployment, 'status' | 'reason' | 'outputValues'>;
/** What is published, and what it was made from, so that a resumed action does not run on the guest twice. */
type Job = { readonly configId: string; readonly digest: string };

export const STANDARD_OUTPUTS = ['deploy_stdout', 'deploy_stderr', 'deploy_status_code'];
const SHOWN_CHARACTERS = 1000;
/** Pauses between looks for a change through the API. It is rare, and thousands of deployments may wait at once. */
const REREAD_MS = { least: 1000, most: 10_000 };

/** An adopted deployment keeps the id that it had. */
export const deploymentId = ({ physicalId, marker }: Pick<ReadContext<unknown>, 'physicalId' | 'marker'>): string =>
  physicalId ?? marker;

export const hasFailed = ({ deploy_status_code: code }: Answer): boolean => Boolean(code) && code !== '0';

/** From the start of a line where there is one, since half a line could hold half a secret, which would not be masked. */
const endOf = (output: string): string =>
  output.length > SHOWN_CHARACTERS ? output.slice(-SHOWN_CHARACTERS).replace(/^.*\n/, '') : output;

function outcomeOf(answer: Answer, { outputs }: Source, earlier: Deployment['outputValues']): Outcome {
  const answered = outputs.filter(({ name }) => Object.hasOwn(answer, String(name)));
  const names = [...answered.map(({ name }) => String(name)), ...STANDARD_OUTPUTS];
  const outputValues = { ...earlier, ...Object.fromEntries(names.map((name) => [name, answer[name] ?? null])) };
  const text = (value: Json | undefined): string => (typeof value === 'string' ? value : JSON.stringify(value ?? ''));
  const faults = [
    ...(hasFailed(answer) ? [`Deployment exited with non-zero status code: ${text(answer.deploy_status_code)}`] : []),
    ...answered
      .filter(({ error_output }) => error_output)
      .map(({ name }) => `${name} : ${text(answer[String(name)]).slice(0, SHOWN_CHARACTERS)}`),
  ];
  if (faults.length === 0) return { status: 'COMPLETE', reason: 'Outputs received', outputValues };
  // Ansible and many scripts explain a failure on standard output.
  const ends = ['stderr', 'stdout'].flatMap((stream) => {
    const end = endOf(text(answer[`deploy_${stream}`] ?? '').trimEnd());
    return end ? [`Its ${stream} ends: ${end}`] : [];
  });
  return { status: 'FAILED', reason: [faults.join(', '), ...ends].join('. '), outputValues };
}

function simulatedAnswer({ outputs }: Source): Answer {
  const blank = outputs.filter(({ error_output }) => !error_output).map(({ name }) => [name, '']);
  return { ...Object.fromEntries(blank), deploy_stdout: '', deploy_stderr: '', deploy_status_code: 0 };
}

async function publish(context: Context<Properties>, action: string, source: Source): Promise<Deployment> {
  const { properties, deployments, softwareConfigs } = context;
  const id = deploymentId(context);
  const isSilent = properties.signal_transport === 'NO_SIGNAL';
  const made = digest(JSON.stringify([action, context.startedAt, properties]));
  let job = context.data.job as Job | undefined;
  if (job?.digest !== made) {
    job = { configId: softwareConfigs.create(await derivedConfig(context, action, source)), digest: made };
    await context.record({ data: { job, isAwaited: !isSilent, answer: undefined } });
  }
  const earlier = await deployments.get(id);
  if (earlier?.configId === job.configId) return earlier;
  const deployment = {
    id,
    serverId: properties.server,
    configId: job.configId,
    action,
    status: isSilent ? 'COMPLETE' : 'IN_PROGRESS',
    reason: isSilent ? 'Not waiting for outputs signal' : 'Deploy data available',
    inputValues: properties.input_values ?? {},
    outputValues: earlier?.outputValues ?? null,
  };
  await deployments.save(deployment);
  if (earlier) softwareConfigs.delete(earlier.configId);
  return deployment;
}

async function serverIsGone({ cloud, properties }: Context<Properties>): Promise<boolean> {
  if (!(await cloud.hasService('compute'))) return true;
  return !(await unlessGone(cloud.service('compute').get(`/servers/${segment(properties.server)}`)));
}

async function answerTo(context: Context<Properties>): Promise<Answer | undefined> {
  const { answer, container } = context.data;
  if (isJsonMap(answer) || typeof container !== 'string') return answer as Answer | undefined;
  return (await signalsIn(context.cloud, container)).map((signal) => signal ?? {}).find(isJsonMap);
}

async function abandon(context: Context<Properties>): Promise<void> {
  const { deployments, record } = context;
  await record({ data: { job: undefined, isAwaited: undefined } });
  const now = await deployments.get(deploymentId(context));
  if (now?.status === 'IN_PROGRESS')
    await deployments.save({ ...now, status: 'FAILED', reason: 'Deployment cancelled.' });
}

/** The guest's signal ends it, or a user who changes the deployment through the API. */
async function awaitOutcome(context: Context<Properties>, action: string, source: Source): Promise<Outcome> {
  const { deployments, properties } = context;
  const simulated = (await context.standIn()) ? simulatedAnswer(source) : undefined;
  const started = Date.now();
  let rereadAt = started + REREAD_MS.least;
  return context
    .waitFor(
      `the server ${properties.server} to report`,
      async () => {
        const answer = simulated ?? (await answerTo(context));
        const isOrphan = !answer && action === 'DELETE' && (await serverIsGone(context));
        if (!answer && !isOrphan && Date.now() < rereadAt) return false;
        rereadAt = Date.now() + Math.min(REREAD_MS.most, Date.now() - started);
        const now = await deployments.get(deploymentId(context));
        if (!now) throw new Error('The deployment was deleted through the API.');
        if (now.status !== 'IN_PROGRESS') return now;
        if (!answer) return isOrphan && now;
        const outcome = outcomeOf(answer, source, now.outputValues);
        await deployments.save({ ...now, ...outcome });
        return outcome;
      },
      GUEST_PACE,
    )
    .catch(async (error) => {
      if (context.isAbandoned) await abandon(context);
      throw error;
    });
}

export async function deploy(context: Context<Properties>, action: string, source: Source): Promise<void> {
  if (!runsFor(action, source, context.properties)) return;
  const published = await publish(context, action, source);
  await deliver(context.cloud, context.deployments, published.serverId);
  const { status, reason } =
    published.status === 'IN_PROGRESS' ? await awaitOutcome(context, action, source) : published;
  // After a failure the same action is new work, which the guest must run again.
  const job = status === 'FAILED' ? undefined : context.data.job;
  await context.record({ data: { job, isAwaited: undefined, answer: undefined } });
  if (status === 'FAILED') throw new GuestFailure(`Deployment to server failed: ${reason}`);
}

export async function sourceOf({ properties, softwareConfigs }: ReadContext<Properties>): Promise<Source | undefined> {
  return properties.config ? softwareConfigs.get(properties.config) : NO_CONFIG;
}

export async function undeploy(context: Context<Properties>): Promise<void> {
  const { cloud, deployments, softwareConfigs, properties } = context;
  const source = await sourceOf(context);
  if (source && context.physicalId !== undefined && !context.data.isUndeployed) {
    await deploy(context, 'DELETE', source);
    if (context.data.job) await context.record({ data: { isUndeployed: true } });
  }
  const configId =
    (await deployments.get(deploymentId(context)))?.configId ?? (context.data.job as Job | undefined)?.configId;
  await deployments.delete(deploymentId(context));
  if (configId) softwareConfigs.delete(configId);
  await deliver(cloud, deployments, properties.server);
  await closeSignalContainer(context);
}
