import type { Cloud, Extension, ResourceType } from '../../plugin/index.js';

/** Ends an extension's check where it needs a cloud and there is none. */
export const NO_CLOUD = new Error('There is no cloud.');
const absentCloud = new Proxy({} as Cloud, {
  get(): never {
    throw NO_CLOUD;
  },
});

export function extendType(base: ResourceType, extension: Extension): ResourceType {
  const { check, create, update, delete: remove } = extension;
  const extended: ResourceType = {
    ...base,
    properties: { ...base.properties, ...extension.properties },
    attributes: { ...base.attributes, ...extension.attributes },
    // What the extension does may reach outside the store.
    local: base.local && !create && !update && !remove,
  };
  if (check) {
    extended.check = async (context) => {
      await base.check?.(context);
      try {
        await check({ ...context, cloud: context.cloud ?? absentCloud });
      } catch (error) {
        if (error !== NO_CLOUD) throw error;
      }
    };
  }
  if (create) extended.create = (context) => create(context, async () => base.create?.(context));
  if (update)
    extended.update = (context, change) => update(context, change, async () => base.update?.(context, change));
  if (remove) extended.delete = (context) => remove(context, async () => base.delete?.(context));
  return extended;
}
