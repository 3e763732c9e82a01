// The authorities that a cloud's certificate is checked against, and the client's own certificate.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { type CloudConfig, CloudConfigError } from './config.js';

/** Where Debian, Red Hat, SUSE, and Alpine or macOS keep the system's authorities. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** A file, or all the files of a folder. */
function readPem(path: string): string {
  if (!statSync(path).isDirectory()) return readFileSync(path, 'utf8');
  const files = readdirSync(path).map((name) => join(path, name));
  return files.flatMap((file) => (existsSync(file) && statSync(file).isFile() ? readPem(file) : [])).join('\n');
}

function readSetting(config: CloudConfig, setting: 'cacert' | 'cert' | 'key'): string | undefined {
  const path = config[setting];
  try {
    return path === undefined ? undefined : readPem(path);
  } catch (error) {
    throw new CloudConfigError(`Cannot read the ${setting} of the cloud "${config.name}": ${(error as Error).message}`);
  }
}

function usualAuthorities(): string[] {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const files = [SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync), NODE_EXTRA_CA_CERTS];
  return [...rootCertificates, ...files.flatMap((file) => (file && existsSync(file) ? readPem(file) : []))];
}

/** Reads the cloud's files at once. The context is made when it is first needed, since loading authorities is slow. */
export function secureContextOf(config: CloudConfig): () => SecureContext {
  const ca = config.ca ?? readSetting(config, 'cacert');
  const cert = readSetting(config, 'cert');
  const key = readSetting(config, 'key') ?? cert;
  let context: SecureContext | undefined;
  return () => {
    try {
      // An empty `ca` would mean Node's own authorities.
      context ??= createSecureContext({ ca: ca === undefined ? usualAuthorities() : [ca], cert, key });
      return context;
    } catch (error) {
      throw new CloudConfigError(
        `The cert or key of the cloud "${config.name}" is unusable: ${(error as Error).message}`,
      );
    }
  };
}
