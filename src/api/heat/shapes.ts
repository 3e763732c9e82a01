// The documents in replies, as the OpenAPI document describes them.
import {
  ANY_LIST,
  ANY_MAP,
  anything,
  flag,
  listOf,
  mapOf,
  object,
  orNull,
  text,
  whole,
  wrapped,
} from '../../app/schema.js';

const TIME = orNull({ type: 'string', format: 'date-time' });
const LINKS = listOf(object({ href: text(), rel: text() }, 'href', 'rel'));
const STATUS = text('An action and its state, such as CREATE_COMPLETE.');
const TEXTS = listOf(text());

export const FAULT = object(
  {
    code: whole(400, 599),
    title: text(),
    explanation: text(),
    error: object({ type: text("The name of Heat's exception."), message: text() }, 'type', 'message'),
    diagnostics: listOf(object({ severity: text(), message: text(), file: text(), line: whole(), column: whole() })),
  },
  'code',
  'title',
  'error',
);

export const OUTPUT = object(
  { output_key: text(), description: text(), output_value: anything(), output_error: text() },
  'output_key',
);

export const STACK = object(
  {
    id: text(),
    links: LINKS,
    stack_name: text(),
    description: text(),
    stack_status: STATUS,
    stack_status_reason: text(),
    creation_time: TIME,
    updated_time: TIME,
    deletion_time: TIME,
    stack_owner: text(),
    parent: orNull(text()),
    project: text('Only for administrators.'),
    tags: orNull(TEXTS),
    parameters: ANY_MAP,
    timeout_mins: orNull(whole()),
    disable_rollback: flag(),
    outputs: listOf(OUTPUT),
    resources: { ...ANY_LIST, description: 'Only in a preview. A nested stack is the list of its resources.' },
  },
  'id',
  'links',
);
export const STACK_LIST = object({ stacks: listOf(STACK), links: LINKS, count: whole() }, 'stacks');

const ABOUT_RESOURCE = {
  resource_name: text(),
  logical_resource_id: text(),
  physical_resource_id: orNull(text()),
  resource_type: text(),
  resource_status: STATUS,
  resource_status_reason: text(),
  links: LINKS,
};
export const RESOURCE = object(
  {
    ...ABOUT_RESOURCE,
    required_by: TEXTS,
    parent_resource: text(),
    creation_time: TIME,
    updated_time: TIME,
    attributes: ANY_MAP,
  },
  'resource_name',
);
export const EVENT = object({ id: text(), event_time: TIME, ...ABOUT_RESOURCE, resource_properties: ANY_MAP }, 'id');

const CHANGE_KINDS = ['unchanged', 'updated', 'replaced', 'added', 'deleted'];
export const CHANGES = wrapped(
  'resource_changes',
  object(Object.fromEntries(CHANGE_KINDS.map((kind) => [kind, listOf(RESOURCE)]))),
);

export const ENVIRONMENT = object({
  parameters: ANY_MAP,
  parameter_defaults: ANY_MAP,
  resource_registry: ANY_MAP,
  encrypted_param_names: TEXTS,
  event_sinks: ANY_LIST,
});
export const EXPORT = object({
  id: text(),
  name: text(),
  action: text(),
  status: text(),
  template: ANY_MAP,
  environment: ENVIRONMENT,
  files: mapOf(text()),
  resources: mapOf(ANY_MAP),
  project_id: text(),
  tags: TEXTS,
});
export const SNAPSHOT = object(
  {
    id: text(),
    name: orNull(text()),
    status: text(),
    status_reason: text(),
    data: orNull(EXPORT),
    creation_time: TIME,
  },
  'id',
);
export const CONFIG = object(
  {
    id: text(),
    name: orNull(text()),
    group: text(),
    config: anything(),
    inputs: ANY_LIST,
    outputs: ANY_LIST,
    creation_time: TIME,
  },
  'id',
);

export const VALIDATION = object({
  Description: text(),
  Parameters: mapOf(object({ Type: text(), Label: text(), Description: text(), NoEcho: text(), Default: anything() })),
  ParameterGroups: ANY_LIST,
  NestedParameters: ANY_MAP,
  Environment: ENVIRONMENT,
});
export const TYPE_LIST = wrapped(
  'resource_types',
  listOf({ anyOf: [text(), object({ resource_type: text(), description: text() })] }),
);
export const TYPE = object({
  resource_type: text(),
  description: text(),
  properties: mapOf(
    object({ type: text(), description: text(), required: flag(), update_allowed: flag(), immutable: flag() }),
  ),
  attributes: mapOf(object({ type: text(), description: text() })),
  support_status: object({ status: text(), message: orNull(text()) }),
});
