export { AMENDMENT_FILE } from './review/prompt.ts';
