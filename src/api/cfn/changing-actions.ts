import { fromPlain, stackArn, toPlain } from '../../template/index.js';
import { badRequest, Fault } from '../fault.js';
import { STACK } from '../heat/format.js';
import { type Action, textOf } from './reading-actions.js';
import { policyReportIn, required } from './resource-actions.js';
import type { UserCall } from './user-call.js';

/** `LIST.member.1.KEY=a&LIST.member.1.VALUE=b` and so on. */
function pairs(parameters: URLSearchParams, list: string, key: string, value: string): [string, string | undefined][] {
  const byName = new Map(parameters);
  return [...byName]
    .filter(([name]) => name.startsWith(`${list}.member.`) && name.endsWith(`.${key}`))
    .map(([name, text]) => [text, byName.get(name.slice(0, -key.length) + value)]);
}

function templateIn({ parameters }: UserCall): object {
  const [template, url] = [
    parameters.get('TemplateBody'),
    parameters.get('TemplateURL') ?? parameters.get('TemplateUrl'),
  ];
  if (template) return { template };
  if (url) return { template_url: url };
  if (parameters.get('UsePreviousTemplate') === 'true') return {};
  throw new Fault(400, 'MissingParameter', 'Give TemplateBody or TemplateURL.');
}

function disablesRollback({ parameters }: UserCall): string | undefined {
  const [disable, onFailure] = [parameters.get('DisableRollback'), parameters.get('OnFailure')];
  if (onFailure === null) return disable ?? undefined;
  if (disable !== null)
    throw new Fault(400, 'InvalidParameterCombination', 'Give DisableRollback or OnFailure, not both.');
  if (!['DO_NOTHING', 'ROLLBACK', 'DELETE'].includes(onFailure))
    throw badRequest('OnFailure must be DO_NOTHING, ROLLBACK or DELETE.');
  return String(onFailure === 'DO_NOTHING');
}

const givenParameters = ({ parameters }: UserCall): [string, string | undefined][] =>
  pairs(parameters, 'Parameters', 'ParameterKey', 'ParameterValue');

function goalIn(call: UserCall): object {
  const tags = pairs(call.parameters, 'Tags', 'Key', 'Value').map(([key, value]) => (value ? `${key}=${value}` : key));
  return {
    ...templateIn(call),
    parameters: new Map(givenParameters(call).filter(([, value]) => value !== undefined)),
    timeout_mins: call.parameters.get('TimeoutInMinutes'),
    disable_rollback: disablesRollback(call),
    tags: tags.length > 0 ? tags : undefined,
  };
}

interface Validated {
  readonly Description: string;
  readonly Parameters: Record<string, { Default?: unknown; Description?: string; NoEcho?: string }>;
}

export const changingActions: Record<string, Action> = {
  async CreateStack(call) {
    const body = { stack_name: required(call.parameters, 'StackName'), ...goalIn(call) };
    const { stack } = await call.rest<{ stack: { id: string } }>('POST', '/stacks', { body });
    return { StackId: stackArn(await call.stack(stack.id)) };
  },
  async UpdateStack(call) {
    const stack = await call.stack();
    // A parameter keeps its value only if it is named with none, as UsePreviousValue does.
    const named = new Set(givenParameters(call).map(([name]) => name));
    const clear_parameters = Object.keys(stack.parameters).filter((name) => !named.has(name));
    await call.rest('PATCH', STACK, { stack, body: { ...goalIn(call), clear_parameters } });
    return { StackId: stackArn(stack) };
  },
  async CancelUpdateStack(call) {
    await call.rest('POST', `${STACK}/actions`, { stack: await call.stack(), body: { cancel_update: null } });
    return {};
  },
  async DeleteStack(call) {
    await call.rest('DELETE', STACK, { stack: await call.stack() });
    return {};
  },
  async SignalResource(call) {
    const name = required(call.parameters, 'LogicalResourceId');
    await call.run('signalPolicy', { stack: await call.stack(), name, ...policyReportIn(call.parameters) });
    return {};
  },
  async ValidateTemplate(call) {
    const reply = await call.rest('POST', '/validate', { body: templateIn(call) });
    const { Description, Parameters } = toPlain(fromPlain(reply)) as Validated;
    return {
      Description,
      Parameters: Object.entries(Parameters).map(([ParameterKey, each]) => ({
        ParameterKey,
        DefaultValue: each.Default === undefined ? undefined : textOf(fromPlain(each.Default)),
        Description: each.Description,
        NoEcho: each.NoEcho === 'true',
      })),
    };
  },
};
