// Creates, updates and adopts stacks from submissions, with Heat's meaning: the request is its own consent, it takes the
// place of an operation in progress, and a change that a type refuses fails at that resource.
import {
  type ApplyOptions,
  applyGoal,
  type PlanRequest,
  planGoal,
  readAbandonDocument,
} from '../../../engine/index.js';
import { inputOf, type StackInput } from '../../../loader/input.js';
import type { Value } from '../../../template/index.js';
import { type Context, change, query } from '../../command.js';
import { goalOfSubmission, SUBMISSION, submittedGoal } from '../../goals/submission.js';
import { SETTINGS, STACK_PATH } from '../../inputs.js';
import { requireStack } from '../../lookup.js';
import { againIfOvertaken } from '../../overtaken.js';
import type { StackIdentity } from '../../reports/resource-view.js';
import { exactly, flag, type Static, text, typed } from '../../schema.js';
import { discreetly, prepareRefusal } from '../../secrets/diagnostics.js';
import { adoptGoal, bundleOfDocument } from '../transfer.js';

const STACK_SETTINGS = exactly(SETTINGS);
export type StackSettings = Static<typeof STACK_SETTINGS>;

export const UPDATE_MEMBERS = {
  stack: STACK_PATH,
  submission: SUBMISSION,
  isPatch: flag('What the submission leaves out stays as the stack has it.'),
  refresh: flag('Take into account what was changed in the cloud by hand.'),
};

const UPDATE = exactly({ ...UPDATE_MEMBERS, settings: STACK_SETTINGS }, 'stack', 'submission', 'settings');

/** Gives the stack's id. */
async function submit(
  { supervisor, catalog, access }: Context,
  request: PlanRequest,
  options: ApplyOptions,
): Promise<string> {
  const caller = await access.caller(request.stack);
  const plan = await planGoal(supervisor, caller, request);
  await prepareRefusal(catalog, plan);
  const applying = applyGoal(supervisor, caller, request, plan, {
    ...options,
    maxStacks: access.rules?.maxStacks,
    failLate: true,
  });
  return (await discreetly(catalog, request.parsedGoal, applying)).stackId;
}

async function update(
  context: Context,
  { stack: path, submission, settings, isPatch, refresh }: Static<typeof UPDATE>,
): Promise<void> {
  const stack = await requireStack(context, path);
  const parsedGoal = await goalOfSubmission(context, submission, stack, isPatch);
  const tags = settings.tags ?? (isPatch ? undefined : []);
  await submit(context, { name: stack.name, stack, parsedGoal, refresh }, { ...settings, tags, isAbsolute: !isPatch });
}

const NEW_STACK = { name: text(), submission: SUBMISSION, settings: STACK_SETTINGS };

export const submissionCommands = {
  createStack: change({
    summary: 'Creates a stack',
    input: exactly(NEW_STACK, 'name', 'submission', 'settings'),
    async run(context, { name, submission, settings }): Promise<StackIdentity> {
      const id = await submit(context, { name, parsedGoal: await goalOfSubmission(context, submission) }, settings);
      return { id, name, projectId: (await context.access.caller()).projectId };
    },
  }),

  adoptStack: change({
    summary:
      "Makes a stack of the resources in an abandon document. The submission's files and parameters lie over the document's",
    input: exactly({ ...NEW_STACK, document: typed<Value>() }, 'name', 'submission', 'settings', 'document'),
    async run(context, { name, submission, settings, document: given }): Promise<StackIdentity> {
      const document = readAbandonDocument(given);
      const own = bundleOfDocument(document);
      // As in Heat, a template beside the document is ignored.
      const goal = await submittedGoal(context, { ...submission, template: undefined, templateUrl: undefined }, own);
      const { id } = await adoptGoal(context, name, document, goal, settings);
      return { id, name, projectId: (await context.access.caller()).projectId };
    },
  }),

  updateStack: change({
    summary: 'Gives a stack a new goal',
    input: UPDATE,
    run: (context, input): Promise<void> =>
      input.isPatch ? againIfOvertaken(() => update(context, input)) : update(context, input),
  }),

  gatherSubmission: query({
    summary: 'Fetches what a submission names, and gives it as the input that other commands take',
    role: 'member',
    input: exactly({ submission: SUBMISSION }, 'submission'),
    run: async (context, { submission }): Promise<StackInput> =>
      inputOf((await submittedGoal(context, submission)).bundle),
  }),
};
