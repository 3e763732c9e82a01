// Gives a wrapper the handlers of the type that it wraps.

import type { Change, CheckContext, ResourceState, ResourceType, Wrapping } from '../../plugin/index.js';
import { MEMBERS } from '../../plugin/index.js';
import { type Path, schemasOf, type ValueMap } from '../../template/index.js';
import type { Properties } from '../model/properties.js';
import { plainProperties, withStandIns } from '../model/properties.js';
import { extendType } from './extend-type.js';
import { WrappedProperties } from './wrapped-properties.js';

type State = Pick<ResourceState<Properties>, 'properties'> & Partial<Pick<ResourceState<Properties>, 'data'>>;
type Handler = (state: State, ...more: unknown[]) => unknown;

/** Contexts are live objects, so the rest is read from the original. */
export function overlaid<T extends object>(context: T, own: object): T {
  return new Proxy(context, { get: (_, key) => Reflect.get(Object.hasOwn(own, key) ? own : context, key) });
}

export function wrapType(outer: ResourceType, wrapping: Wrapping<Properties>, inner: ResourceType): ResourceType {
  const schemas = schemasOf(inner.properties);
  const mapped = ({ properties, data }: State): WrappedProperties => new WrappedProperties(wrapping, properties, data);
  const propertiesOf = (state: State): Properties => plainProperties(mapped(state).values(schemas));

  function inside<T extends State>(state: T): T {
    const values = mapped(state).values(schemas);
    return overlaid(state, { values, properties: plainProperties(values) });
  }

  /** Before its create, a wrapper has not yet recorded what some of the wrapped type's properties are made from. */
  function forKeys<T extends State>(state: T): T {
    return overlaid(state, { properties: plainProperties(withStandIns(mapped(state).values(schemas)) as ValueMap) });
  }

  function changeInside({ properties, data }: State, { previous, changed }: Change<Properties>): Change<Properties> {
    const affected = [properties, previous].flatMap((each) => mapped({ properties: each, data }).affectedBy(changed));
    return { previous: propertiesOf({ properties: previous, data }), changed: new Set(affected) };
  }

  async function check(context: CheckContext<Properties>): Promise<void> {
    await outer.check?.(context);
    const properties = mapped({ properties: context.properties });
    const as =
      (severity: keyof typeof context.report) =>
      (property: string | Path, message: string, suggestion?: string): void =>
        context.report[severity](properties.culprit([property].flat()[0]) ?? [], message, suggestion);
    const values = properties.values(schemas, ({ severity, path, message }) => {
      if (severity === 'error') as('error')(path, `As ${inner.type}: ${message}`);
    });
    const report = { error: as('error'), relay: as('relay'), refuse: as('refuse'), warning: as('warning') };
    const previous = context.previous && propertiesOf({ properties: context.previous });
    await inner.check?.({ ...context, previous, values, properties: plainProperties(values), report });
  }

  const passedOn = Object.entries(MEMBERS).flatMap(([name, { wrapped }]) => {
    const isPassed = wrapped === 'passed' || (wrapped === 'with restore' && outer.restore);
    const handler = isPassed ? (inner[name as keyof ResourceType] as Handler | undefined) : undefined;
    const passing: Handler = (state, ...more) => handler?.(inside(state), ...more);
    return handler ? [[name, passing]] : [];
  });
  const { observe, usage, update, handover, claims, footprint } = inner;
  // A wrapper's own delete may remove what would block the wrapped type's.
  const blockers = wrapping.delete ? undefined : inner.blockers;
  const wrapper: ResourceType = {
    ...Object.fromEntries(passedOn),
    claims: claims && ((state) => claims(forKeys(state))),
    footprint: footprint && ((state) => footprint(forKeys(state))),
    ...outer,
    service: inner.service,
    check,
    wrapped: (properties) => ({ type: inner.type, properties: propertiesOf({ properties }) }),
    update: update && ((context, change) => update(inside(context), changeInside(context, change))),
    handover: (outer.handover ?? handover) && {
      ...handover,
      ...outer.handover,
      async adopt(context) {
        await outer.handover?.adopt?.(context);
        const pin = (property: string, id: string): void => {
          for (const source of mapped(context).sourcesOf(property)) context.pin(source, id);
        };
        await handover?.adopt?.(overlaid(inside(context), { pin }));
      },
      abandon: async (context) => ({
        ...(await handover?.abandon?.(inside(context))),
        ...(await outer.handover?.abandon?.(context)),
      }),
    },
    usage: usage && ((properties, cloud) => usage(propertiesOf({ properties }), cloud)),
    observe:
      observe &&
      (async (context) => {
        const found = await observe(inside(context));
        return found && mapped(context).observed(found);
      }),
    blockers:
      blockers &&
      ((context, step) => {
        if (step.kind !== 'update') return blockers(inside(context), step);
        const state = { properties: step.next };
        return blockers(inside(context), { ...step, ...changeInside(state, step), next: propertiesOf(state) });
      }),
    updateEffect(next, change, data, context) {
      const state = { properties: next };
      return inner.updateEffect?.(propertiesOf(state), changeInside(state, change), data, context && inside(context));
    },
    replaceOn(next, change, data) {
      const state = { properties: next };
      const within = changeInside(state, change);
      const fixed = [...within.changed].filter((name) => !schemas[name]?.updatable);
      return [...fixed, ...(inner.replaceOn?.(propertiesOf(state), within, data) ?? [])]
        .flatMap((name) => mapped(state).sourcesOf(name))
        .filter((name) => change.changed.has(name));
    },
  };
  const { create, update: aroundUpdate, delete: remove } = wrapping;
  return extendType(wrapper, { extends: outer.type, create, update: aroundUpdate, delete: remove });
}
