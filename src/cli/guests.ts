// Without a service, a command listens for its stack's guests for as long as it runs.

import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Address, addressText, parseAddress } from '../api/address.js';
import type { Runtime } from '../runtime/index.js';
import type { GuestSettings } from '../runtime/runtime.js';
import { address } from './arguments.js';

export interface GuestFlags {
  readonly listen?: Address;
  readonly publicUrl?: string;
  readonly guests?: 'auto' | 'manual';
}

function publicUrl(text: string): string {
  if (!/^https?:\/\/[^/?#@\s]+(\/[^?#\s]*)?$/.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError('It must be an http or https URL with no query.');
  return text;
}

export const guestsOption = (): Option =>
  new Option('--guests <who>', 'with "manual" the sandbox does not answer for its servers').choices(['auto', 'manual']);

export const publicUrlOption = (): Option =>
  new Option('--public-url <url>', 'the address by which guests reach that').argParser(publicUrl);

export const hearingGuests = (plain: Command): Command =>
  plain
    .option('--listen <host:port>', 'listen here for guests; the stack remembers it', address)
    .addOption(publicUrlOption())
    .addOption(guestsOption());

/** Gives the runtime the flags, laid over what the stack remembers. The result stops listening. */
export async function openToGuests(
  runtime: Runtime,
  remembered: GuestSettings,
  flags: GuestFlags,
  isApplying: boolean,
): Promise<AsyncDisposable> {
  const wanted = flags.listen ?? parseAddress(remembered.listen ?? '');
  const manual = flags.guests ? flags.guests === 'manual' : remembered.manual;
  const listener =
    wanted && isApplying
      ? await (await import('../api/guests/listener.js')).listenForGuests(runtime, wanted)
      : undefined;
  const { outsideUrl, withoutEndSlash } = await import('../api/listening.js');
  const bound = listener?.address ?? wanted;
  const listen = bound && addressText(bound);
  const kept = listen === remembered.listen ? remembered.url : undefined;
  const url = withoutEndSlash(flags.publicUrl) ?? kept ?? (bound && outsideUrl(bound));
  runtime.guests = { ...remembered, url, listen, manual };
  return { [Symbol.asyncDispose]: async () => listener?.close() };
}
