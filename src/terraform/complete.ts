// Adds to a template that was read from the cloud what only Terraform's state knows: its outputs, and what is sensitive.
import type { State } from './state.js';

export interface Template {
  readonly parameters?: object;
  readonly resources: object;
}

export interface Completed {
  readonly template: Template;
  /** The values of the hidden parameters, which the template does not hold. */
  readonly parameters: Record<string, unknown>;
}

function mapTexts(value: unknown, map: (text: string) => unknown): unknown {
  if (typeof value === 'string') return map(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, map));
  if (typeof value !== 'object' || value === null) return value;
  const isReference = 'get_resource' in value || 'get_param' in value;
  return isReference
    ? value
    : Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapTexts(each, map)]));
}

/** `names` gives the template's name for each physical id. */
export function completed(template: Template, state: State, names: ReadonlyMap<unknown, string>): Completed {
  const parameters: Record<string, unknown> = {};
  const declared: Record<string, object> = { ...template.parameters };
  const known = new Map<unknown, object>();
  function hidden(value: unknown, description: string): object {
    const name = `secret_${Object.keys(parameters).length + 1}`;
    if (!known.has(value)) {
      parameters[name] = value;
      const type = typeof value === 'object' ? 'json' : typeof value;
      declared[name] = { type, hidden: true, description };
      known.set(value, { get_param: name });
    }
    return known.get(value) as object;
  }
  const sensitive = new Map(state.resources.flatMap((each) => each.sensitive.map((text) => [text, each.address])));
  const discreet = (text: string): unknown =>
    sensitive.has(text) ? hidden(text, `A sensitive value of ${sensitive.get(text)}.`) : text;

  const floating = new Map(
    state.resources.flatMap(({ type, attributes: { id, address } }) =>
      /_floatingip_v\d$/.test(type) && names.has(id) ? [[address, names.get(id)] as const] : [],
    ),
  );
  function linked(text: string): unknown {
    if (names.has(text)) return { get_resource: names.get(text) };
    return floating.has(text) ? { get_attr: [floating.get(text), 'floating_ip_address'] } : discreet(text);
  }
  const resources = Object.entries(template.resources).map(([name, { type, properties }]) => [
    name,
    { type, ...(properties && { properties: mapTexts(properties, discreet) }) },
  ]);
  const outputs = Object.entries(state.outputs).map(([name, { value = null, sensitive: isSecret }]) => [
    name,
    { value: isSecret && value !== null ? hidden(value, `The output ${name}.`) : mapTexts(value, linked) },
  ]);
  const { parameters: _, resources: __, ...head } = template;
  return {
    template: {
      ...head,
      ...(Object.keys(declared).length > 0 && { parameters: declared }),
      resources: Object.fromEntries(resources),
      ...(outputs.length > 0 && { outputs: Object.fromEntries(outputs) }),
    },
    parameters,
  };
}
