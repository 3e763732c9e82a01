export interface Address {
  readonly host: string;
  readonly port: number;
}

/** Reads HOST:PORT. An IPv6 address stands in brackets. */
export function parseAddress(text: string): Address | undefined {
  const [, bracketed, plain, port] = /^(?:\[([^\]]+)\]|([^:]+)):(\d{1,5})$/.exec(text) ?? [];
  return port && Number(port) <= 65535 ? { host: bracketed ?? plain ?? '', port: Number(port) } : undefined;
}

export const addressText = ({ host, port }: Address): string => `${host.includes(':') ? `[${host}]` : host}:${port}`;
