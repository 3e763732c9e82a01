// The MIME messages that cloud-init reads. The same parts always give the same bytes.
import { createHash } from 'node:crypto';

export const base64 = (text: string): string => Buffer.from(text).toString('base64');
export const digest = (text: string): string => createHash('sha256').update(text).digest('hex');

export function part(filename: string, subtype: string, content: string): string {
  const isAscii = Buffer.byteLength(content) === content.length;
  return [
    `Content-Type: text/${subtype}; charset="${isAscii ? 'us-ascii' : 'utf-8'}"`,
    'MIME-Version: 1.0',
    `Content-Transfer-Encoding: ${isAscii ? '7bit' : 'base64'}`,
    ...(filename
      ? [`Content-Disposition: attachment; filename="${filename.replace(/["\\]/g, '\\$&').replace(/\p{Cc}/gu, ' ')}"`]
      : []),
    '',
    isAscii ? content : base64(content).replace(/.{1,76}/g, '$&\n'),
  ].join('\n');
}

export function multipart(parts: readonly string[]): string {
  const boundary = `===${digest(parts.join('')).slice(0, 32)}==`;
  const body = parts.map((each) => `--${boundary}\n${each}\n`).join('');
  return `Content-Type: multipart/mixed; boundary="${boundary}"\nMIME-Version: 1.0\n\n${body}--${boundary}--\n`;
}

/** The parts of a multipart message that have none of their own, in order. Any other text is its own one part. */
export function leavesOf(text: string): string[] {
  const headers = text.split(/\r?\n\r?\n/, 1)[0] ?? '';
  const found = isMultipart(text) ? /boundary=(?:"([^"]+)"|([^\s;]+))/i.exec(headers) : null;
  if (!found) return [text];
  const [, ...pieces] = text.slice(headers.length).split(`\n--${found[1] ?? found[2]}`);
  const end = pieces.findIndex((piece) => piece.startsWith('--'));
  const parts = end < 0 ? pieces : pieces.slice(0, end);
  return parts.flatMap((piece) => leavesOf(piece.replace(/^[^\n]*\n/, '').replace(/\r$/, '')));
}

export function isMultipart(text: string): boolean {
  const headers = text.split(/\r?\n\r?\n/, 1)[0] ?? '';
  return /^[\w-]+:/.test(headers) && /^content-type: *multipart\//im.test(headers);
}
