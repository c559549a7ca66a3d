export type { OnProgress, ReviewOptions, Supervisor } from './review/calls.ts';
