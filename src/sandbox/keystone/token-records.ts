// Tokens as they are stored. tokens.ts says whether one still works.
import type { Collection } from '../core/collection.js';
import type { Doc } from '../core/store.js';
import { keystoneCollection } from './dialect.js';

export interface Token extends Doc {
  user_id: string;
  methods: string[];
  issued: number;
  expires: number;
  audit: string;
  project_id?: string;
  domain_id?: string;
  trust_id?: string;
  credential_id?: string;
}

export const tokens: Collection<Token> = keystoneCollection<Token>({ singular: 'token', fields: {}, operations: [] });
