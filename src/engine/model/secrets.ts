// Keeps secrets out of what comes back from the cloud: attributes that echo them, and the text of errors.
import { isMap, isNumeric, MASK, mapMembers, pythonText, Secret, secret, type Value } from '../../template/index.js';

/** Shorter texts turn up everywhere by chance, so masking them would give them away. */
const MIN_SECRET_LENGTH = 4;
const MAX_REASON_LENGTH = 2000;
const LONG_BASE64 = /[A-Za-z0-9+/]{60,}={0,2}/g;

function secretTexts(value: Value, isSecret = false, texts: string[] = []): string[] {
  if (value instanceof Secret) return secretTexts(value.value, true, texts);
  const text = typeof value === 'string' ? value : isNumeric(value) ? pythonText(value) : '';
  if (isSecret && text.length >= MIN_SECRET_LENGTH) texts.push(text);
  if (Array.isArray(value) || isMap(value)) for (const member of value.values()) secretTexts(member, isSecret, texts);
  return texts;
}

/** Marks each text in `value` that holds one of the secrets in `sent`. */
export function markEchoes(value: Value, sent: Value): Value {
  const texts = secretTexts(sent);
  const mark = (part: Value): Value =>
    typeof part === 'string' && texts.some((text) => part.includes(text)) ? secret(part) : mapMembers(part, mark);
  return texts.length > 0 ? mark(value) : value;
}

/** A message fit to store and show: short, and with none of the secrets in `sent`. */
export function safeReason(message: string, sent: Value): string {
  const texts = secretTexts(sent).sort((a, b) => b.length - a.length);
  // Clouds quote what they refuse: escaped as JSON, and user data in base64.
  const forms = texts.flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]);
  const masked = forms.reduce(
    (text, form) => text.replaceAll(form, MASK),
    texts.length > 0 ? message.replace(LONG_BASE64, MASK) : message,
  );
  const half = MAX_REASON_LENGTH / 2;
  return masked.length > MAX_REASON_LENGTH ? `${masked.slice(0, half)} […] ${masked.slice(-half)}` : masked;
}
