import { type Field, integer, text } from '../core/fields.js';

export const name = text().default('').nullable();
export const named = { name, description: name };
export const portNumber = (): Field => integer(1, 65_535);
