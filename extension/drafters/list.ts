// Every drafter, a line each. `npm run generate` carries the list into the settings and the manual.
export { context } from './context';
export { datastore } from './datastore/drafter';
export { medusa } from './medusa';
export { model } from './model';
export { recycle } from './recycle';
export { self } from './self';
export { workspace } from './workspace/drafter';
