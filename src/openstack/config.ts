// A cloud's settings.

/** An entry of clouds.yaml, with its name. */
export interface CloudConfig {
  /** What Keystone has said of `auth.token`, for a token that may not ask about itself. */
  readonly tokenDocument?: object;
  readonly name: string;
  readonly auth: Readonly<Record<string, string | undefined>>;
  readonly auth_type?: string;
  readonly region_name?: string;
  /** Nobody named `region_name`: it is only the first of the entry's `regions`. */
  readonly isRegionDefault?: boolean;
  /** Without `region_name`, refuse a catalog with several regions rather than use the first. */
  readonly needsOnlyRegion?: boolean;
  readonly interface?: string;
  readonly cacert?: string;
  /** In place of `cacert`: the certificate's text. */
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly verify?: boolean;
  /** Whether the command line may keep the token for later commands. By default it may. */
  readonly keep_token?: boolean;
  /** What to tell the user if the login is refused. */
  readonly advice?: string;
  /** What Keystone said when it issued `auth.token`, for a token that may not ask about itself. */
  readonly issued?: object;
  /** In seconds. */
  readonly api_timeout?: number;
  /** Settings of one service, such as `compute_endpoint_override` or `network_interface`. */
  readonly [setting: string]: unknown;
}

export type Auth = CloudConfig['auth'];

export class CloudConfigError extends Error {
  constructor(
    message: string,
    readonly suggestion?: string,
  ) {
    super(message);
  }
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** The members of `auth` that are never shown. */
export const SECRET_SETTINGS: readonly string[] = [
  'password',
  'passcode',
  'token',
  'application_credential_secret',
  'client_secret',
  'access_token',
  'code',
];

export const secretsOf = (auth: Auth): (string | undefined)[] => SECRET_SETTINGS.map((name) => auth[name]);

/** Keystone's v3 API, however its address is written. */
export const identityRoot = (authUrl: string): string => `${authUrl.replace(/(\/v(2\.0|3(\.\d+)?))?\/*$/, '')}/v3`;
