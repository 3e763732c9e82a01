// The bodies of requests, as the OpenAPI document describes them. Routes read them more leniently, as Heat does.
import { ANY_MAP, anything, exactly, flag, listOf, mapOf, object, type Schema, text, whole } from '../../app/schema.js';

const textOrMap = (description: string): Schema => ({ type: ['string', 'object'], description });

const GOAL = {
  template: textOrMap('The template.'),
  template_url: text("The template's URL, which must be on the operator's allow-list."),
  environment: textOrMap('Ignored where environment_files is given.'),
  environment_files: { ...listOf(text()), description: 'Names among the files. Later ones win.' },
  files: mapOf(textOrMap("A file's contents.")),
  files_container: text('A Swift container whose objects are added to the files.'),
  parameters: ANY_MAP,
};

const SETTINGS = {
  tags: { type: ['string', 'array'], items: text(), description: 'A list, or text with commas.' },
  timeout_mins: whole(0, 999_999_999),
  disable_rollback: flag(),
};

export const TEMPLATE = object(GOAL);
export const CREATE = object(
  {
    stack_name: text(),
    adopt_stack_data: textOrMap('An abandon document, whose resources to adopt.'),
    ...GOAL,
    ...SETTINGS,
  },
  'stack_name',
);
export const UPDATE = object({
  ...GOAL,
  ...SETTINGS,
  clear_parameters: { ...listOf(text()), description: 'For PATCH: the parameters to forget.' },
});

const ACTIONS = ['suspend', 'resume', 'check', 'cancel_update', 'cancel_without_rollback'];
export const ACTION = {
  ...exactly(Object.fromEntries(ACTIONS.map((name) => [name, { type: 'null' }]))),
  minProperties: 1,
  maxProperties: 1,
};

export const SIGNAL = object({ unset_hook: text('The hook to clear.') });
export const MARK = exactly({ mark_unhealthy: flag(), resource_status_reason: text() }, 'mark_unhealthy');
export const NEW_SNAPSHOT = object({ name: text() });
export const NEW_CONFIG = object({
  name: text(),
  group: text('The tool that applies it.'),
  config: anything(),
  inputs: listOf(ANY_MAP),
  outputs: listOf(ANY_MAP),
  options: ANY_MAP,
});
