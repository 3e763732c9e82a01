import { type Context, defineResource, type Infer, prop } from '../../plugin/index.js';

const properties = {
  min_wait: prop.number('The least time to wait, in seconds.').default(0).range({ min: 0 }).updatable(),
  max_jitter: prop
    .number('The most that is added at random, in units of jitter_multiplier.')
    .default(0)
    .range({ min: 0 })
    .updatable(),
  jitter_multiplier: prop.number('Seconds in a unit of jitter.').default(1).range({ min: 0 }).updatable(),
  actions: prop.list('When to wait.').default(['CREATE']).oneOf('CREATE', 'DELETE', 'SUSPEND', 'RESUME').updatable(),
};

function waitIn(action: string): (context: Context<Infer<typeof properties>>) => Promise<void> {
  return async ({ properties: { actions, min_wait, max_jitter, jitter_multiplier }, startedAt, sleep }) => {
    if (actions.includes(action))
      await sleep(startedAt + (min_wait + Math.random() * max_jitter * jitter_multiplier) * 1000 - Date.now());
  };
}

export const delay = defineResource({
  type: 'OS::Heat::Delay',
  description: 'Takes time, to hold back what depends on it or to spread the members of a group.',
  local: true,
  properties,
  create: waitIn('CREATE'),
  delete: waitIn('DELETE'),
  suspend: waitIn('SUSPEND'),
  resume: waitIn('RESUME'),
});
