// What the types that serve guests need in order to pass between engines.
import { type AdoptContext, type Context, type GuestReport, isJsonMap, type Json } from '../../plugin/index.js';
import { deleteIfEmpty, deleteObject, objectsIn, type Spot } from './temp-urls.js';
import { closeSignalContainer } from './transports.js';

export const OLD_URLS = 'the URLs and keys that were handed out for it lead to its earlier engine, not to this stack.';

/** `undefined` for what is not JSON text. */
export function jsonIn(text: Json | undefined): Json | undefined {
  try {
    return typeof text === 'string' ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** The object that a temporary URL leads to. */
export function spotOf(url: Json | undefined): Spot | undefined {
  const [, container, object] = /\/v1\/(?:AUTH_[^/]+\/)?([^/]+)\/([^?]+)\?.*temp_url_sig=/.exec(String(url)) ?? [];
  return container && object
    ? { container: decodeURIComponent(container), object: decodeURIComponent(object) }
    : undefined;
}

/** Heat keeps a handle's signals in its metadata. */
export function inheritedReports({ inherited }: AdoptContext<unknown>): GuestReport[] {
  return Object.entries(inherited.metadata).flatMap(([id, signal]) => {
    if (!isJsonMap(signal)) return [];
    const status = signal.status ?? signal.Status;
    if (status !== 'SUCCESS' && status !== 'FAILURE') return [];
    return {
      id,
      status,
      reason: String(signal.reason ?? signal.Reason ?? ''),
      data: signal.data ?? signal.Data ?? null,
    };
  });
}

/** Convect gives each resource a container for its signals. Heat gives it an object, in a container of the stack's. */
export function keepSignalSpot({ inherited, keep }: AdoptContext<unknown>, url: Json | undefined): void {
  const { container } = inherited.data;
  keep(container && container === spotOf(url)?.container ? { container } : { signalSpot: spotOf(url) });
}

export async function deleteSignals(context: Context<unknown>): Promise<void> {
  const { cloud, data } = context;
  await closeSignalContainer(context);
  if (!data.signalSpot) return;
  const { container, object } = data.signalSpot as Spot;
  // Swift keeps the earlier versions under names that hold the object's own.
  for (const { name } of await objectsIn(cloud, container))
    if (name.includes(object)) await deleteObject(cloud, { container, object: name });
  await deleteIfEmpty(cloud, container);
}
