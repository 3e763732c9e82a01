// Keeps secrets out of what comes back from the cloud: attributes that echo them, and the text of errors.
import { isMap, isNumeric, MASK, mapMembers, pythonText, Secret, secret, type Value } from '../../template/index.js';
import type { Goal } from './goal.js';
import type { ParsedGoal } from './parsed-goal.js';

/** Shorter texts turn up everywhere by chance, so masking them would give them away. */
const MIN_SECRET_LENGTH = 4;
const MAX_REASON_LENGTH = 2000;
const LONG_BASE64 = /[A-Za-z0-9+/]{60,}={0,2}/g;
/** A number that stands alone, and is no part of a word, an id, an address or a position in a file. */
const LONE_NUMBER = /(?<![\w.:/-])\d+(?:\.0)?(?![\w/-]|[.:]\d)/g;
/** Up to this many secrets, searching a text for each is quicker than an index. */
const FEW = 32;

const textOf = (value: Value): string =>
  typeof value === 'string' ? value : isNumeric(value) ? pythonText(value) : '';

/** The forms in which a service or a library may quote a text. */
function quotedForms(text: string): string[] {
  const forms = [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(Buffer.from(text).toString())];
  if (/^\d+(\.0)?$/.test(text)) forms.push(String(Number(text)), Number(text).toLocaleString('en'));
  const url = /^https?:/.test(text) ? URL.parse(text) : null;
  if (url) forms.push(url.href, url.host, url.hostname, url.password, url.search.slice(1), url.pathname);
  return forms.filter(({ length }) => length >= MIN_SECRET_LENGTH);
}

/** The texts of some secret values, to find them again where their marks have come off. */
export class SecretTexts {
  /** By their last characters, since secrets of one kind, such as URLs, start alike. */
  private byEnding: Map<string, string[]> | undefined;

  private constructor(
    private readonly texts: ReadonlySet<string>,
    /** These are too short to look for, except as whole numbers in a message. */
    private readonly shortNumbers: ReadonlySet<number>,
  ) {}

  /** The parts of `value` that are marked secret, at any depth. */
  static in(value: Value): SecretTexts {
    const [texts, shortNumbers] = [new Set<string>(), new Set<number>()];
    function visit(part: Value, isSecret: boolean): void {
      if (part instanceof Secret) {
        if (/^\d{1,3}(\.0)?$/.test(textOf(part.value))) shortNumbers.add(Number(textOf(part.value)));
        visit(part.value, true);
      } else if (Array.isArray(part) || isMap(part)) {
        for (const member of part.values()) visit(member, isSecret);
      } else if (isSecret && textOf(part).length >= MIN_SECRET_LENGTH) texts.add(textOf(part));
    }
    visit(value, false);
    return new SecretTexts(texts, shortNumbers);
  }

  get isEmpty(): boolean {
    return this.texts.size === 0;
  }

  /** Without the secrets that `publicText` spells out anyway. */
  exceptIn(publicText: string): SecretTexts {
    return new SecretTexts(new Set([...this.texts].filter((text) => !publicText.includes(text))), this.shortNumbers);
  }

  /** Whether `text` is one of the secrets. */
  has(text: string): boolean {
    return this.texts.has(text);
  }

  /** Whether `text` holds one of the secrets. */
  isIn(text: string): boolean {
    if (this.texts.size <= FEW) return [...this.texts].some((each) => text.includes(each));
    if (!this.byEnding) {
      this.byEnding = new Map();
      for (const each of this.texts) {
        const ending = each.slice(-MIN_SECRET_LENGTH);
        (this.byEnding.get(ending) ?? this.byEnding.set(ending, []).get(ending))?.push(each);
      }
    }
    for (let end = MIN_SECRET_LENGTH; end <= text.length; end++)
      if (this.byEnding.get(text.slice(end - MIN_SECRET_LENGTH, end))?.some((each) => text.endsWith(each, end)))
        return true;
    return false;
  }

  /** Marks each text that holds a secret, each number that is one, and each map that has one as a key. */
  mark(value: Value): Value {
    if (this.isEmpty) return value;
    const isEcho =
      typeof value === 'string'
        ? this.isIn(value)
        : isMap(value)
          ? [...value.keys()].some((key) => this.has(key))
          : this.has(textOf(value));
    return isEcho ? secret(value) : mapMembers(value, (member) => this.mark(member));
  }

  /** The text with a mask in place of each secret. */
  redact(text: string): string {
    const forms = [...this.texts].flatMap(quotedForms).sort((a, b) => b.length - a.length);
    const masked = forms.reduce((rest, form) => rest.replaceAll(form, MASK), text);
    return masked.replace(LONE_NUMBER, (number) => (this.shortNumbers.has(Number(number)) ? MASK : number));
  }
}

/** Marks each part of `value` that holds one of the secrets in `sent`. */
export const markEchoes = (value: Value, sent: Value): Value => SecretTexts.in(sent).mark(value);

/** A message fit to store and show: short, and with none of the secrets in `sent`. */
export function safeReason(message: string, sent: Value): string {
  const secrets = SecretTexts.in(sent);
  // Clouds quote what they refuse, and they get user data in base64.
  const masked = secrets.redact(secrets.isEmpty ? message : message.replace(LONG_BASE64, MASK));
  const half = MAX_REASON_LENGTH / 2;
  return masked.length > MAX_REASON_LENGTH ? `${masked.slice(0, half)} […] ${masked.slice(-half)}` : masked;
}

const hiddenValues = new WeakMap<Goal, Value>();

/** The values that a goal gives to hidden parameters of any of its templates, their defaults included. Each is marked. */
export function hiddenValuesOf(parsedGoal: ParsedGoal): Value {
  const known = hiddenValues.get(parsedGoal.goal);
  if (known) return known;
  const { hiddenParameterNames: names, givenParameters, root } = parsedGoal;
  const given = [...names].flatMap<Value | undefined>((name) => [
    givenParameters.get(name),
    root?.environment.parameterDefaults.get(name),
  ]);
  const defaults = parsedGoal.hiddenParameters.map<Value | undefined>((parameter) => parameter.default);
  const values = given.concat(defaults).map<Value>((value) => secret(value ?? null));
  hiddenValues.set(parsedGoal.goal, values);
  return values;
}
