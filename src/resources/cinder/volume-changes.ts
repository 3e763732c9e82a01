// The changes to a volume that take calls of their own. Each works from what the cloud has.
import { CloudError, type Context, type Document, segment } from '../../plugin/index.js';
import { idOf } from '../shared/identity.js';
import { whenAllowed } from '../shared/patience.js';
import { outlookOf, RestItem } from '../shared/rest-item.js';
import { backupFinder, type Volume, volumes, volumeTypeFinder } from './api.js';
import { attach, detach, type Link } from './attaching.js';

export const EXTENDS_IN_USE = '3.42';

export class VolumeChanges extends RestItem {
  constructor(private readonly context: Context<unknown>) {
    super(volumes, context.cloud, idOf(context));
  }

  async grow(size: number): Promise<void> {
    if ((await this.current()).size >= size) return;
    const extend = async (): Promise<void> => {
      const after = await this.act('os-extend', { new_size: size });
      if (after.size < size) throw await this.failure(after);
    };
    await ((await this.service.supports(EXTENDS_IN_USE)) ? extend() : this.whileDetached(extend));
  }

  async retype(type: string): Promise<void> {
    const id = await volumeTypeFinder.find(this.context.cloud, type);
    const { volume_type } = await this.service.get<{ volume_type: Document }>(`/types/${segment(id)}`);
    const hasType = (volume: Volume): boolean => volume.volume_type === id || volume.volume_type === volume_type.name;
    if (hasType(await this.current())) return;
    if (hasType(await this.act('os-retype', { new_type: id, migration_policy: 'never' }))) return;
    throw new Error(`Cinder could not give the volume ${this.id} the type "${type}" without moving it.`);
  }

  async setReadOnly(readonly: boolean): Promise<void> {
    const { metadata } = await this.current();
    if (((metadata as Document).readonly === 'True') === readonly) return;
    await this.whileDetached(() => this.act('os-update_readonly_flag', { readonly }));
  }

  /** Overwrites the volume. `held` is the backup that it was last made from, unless a restore has been recorded since. */
  async restore(backup: string, held: string | undefined): Promise<void> {
    if ((this.context.data.restored ?? held) === backup) return;
    const path = `/backups/${segment(await backupFinder.find(this.context.cloud, backup))}/restore`;
    await this.whileDetached(async () => {
      await this.context.record({ data: { restored: '' } });
      await this.post(path, { restore: { volume_id: this.id } });
      await this.context.record({ data: { restored: backup } });
    });
  }

  /** Ends an update. From here on, the recorded properties say which backup the volume holds. */
  async finish(): Promise<void> {
    await this.reattach();
    await this.context.record({ data: { restored: undefined } });
  }

  /** Puts back the attachments that a change took off, even one that was interrupted. */
  private async reattach(): Promise<void> {
    const links = this.context.data.detached as Link[] | undefined;
    if (!links) return;
    for (const link of links) await attach(this.context, link);
    await this.context.record({ data: { detached: undefined } });
  }

  private async whileDetached(change: () => Promise<unknown>): Promise<void> {
    const { attachments } = await this.current();
    const links = attachments.map(({ server_id, device }) => ({ server: server_id, volume: this.id, device }));
    if (links.length > 0 && !this.context.data.detached) await this.context.record({ data: { detached: links } });
    for (const link of links) await detach(this.context, link);
    await change().catch(async (error) => {
      if (error instanceof CloudError) await this.reattach();
      throw error;
    });
  }

  private async current(): Promise<Volume> {
    return (await this.idle(this.context)) as Volume;
  }

  private act(action: string, details: Document): Promise<Volume> {
    return this.post(`${this.path}/action`, { [action]: details });
  }

  private async post(path: string, body: Document): Promise<Volume> {
    await whenAllowed(this.context, outlookOf(volumes, 'update'), () => this.service.post(path, body));
    return (await this.ready(this.context)) as Volume;
  }
}
