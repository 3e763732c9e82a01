import type { Collection, Owned } from '../core/collection.js';
import { ok, type Route, route } from '../core/context.js';
import { Field, list, readOnly } from '../core/fields.js';
import { readMember } from '../core/form.js';
import { unique } from '../core/values.js';
import { invalidInput, nameField, neutronDialect } from './dialect.js';
import { cidrField, normalCidr } from './ip.js';
import { shareableCollection } from './rbac.js';

const addressesField = list(new Field((value) => normalCidr(String(cidrField.read(value)))));

export const addressGroups: Collection<Owned> = shareableCollection<Owned>('address_group', {
  singular: 'address_group',
  title: 'AddressGroup',
  fields: { name: nameField, addresses: addressesField.default([]).fixed(), shared: readOnly() },
});

function addressesRoute(action: 'add' | 'remove'): Route {
  return route('PUT', `/address-groups/:id/${action}_addresses`, (context) => {
    const group = addressGroups.own(context);
    const held = new Set(group.addresses as string[]);
    for (const address of unique(readMember<string[]>(context, neutronDialect, 'addresses', addressesField))) {
      if (held.delete(address) === (action === 'add'))
        throw invalidInput(`Address ${address} is ${action === 'add' ? 'already' : 'not'} in the group`);
      if (action === 'add') held.add(address);
    }
    return ok(addressGroups.wrap(context, addressGroups.save(context, group, { addresses: [...held] })));
  });
}

export const addressGroupRoutes: Route[] = [addressesRoute('add'), addressesRoute('remove')];
