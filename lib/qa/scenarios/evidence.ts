import { stripVTControlCharacters } from 'node:util';
import { printable } from '../../loop/text/printable.ts';
import { type Finished, tail } from '../../process/run.ts';
import { type Case, declaredEnv } from './cases.ts';

export const KEPT_OF_A_PASS = 500;
export const KEPT_OF_A_FAILURE = 2000;
/** A shorter value, such as `1` or `true`, is no secret and would blank half of the output. */
const SHORTEST_SECRET = 6;

function withoutSecrets(text: string, one: Case): string {
  return declaredEnv(one, process.env).reduce(
    (hidden, [name, value = '']) => (value.length < SHORTEST_SECRET ? hidden : hidden.split(value).join(`$${name}`)),
    text,
  );
}

/** Text as it may be stored: no escape sequences, and no value of a declared variable. */
export function asEvidence(text: string, one: Case): string {
  return printable(withoutSecrets(stripVTControlCharacters(text), one));
}

/** Each stream gets its share, so that a flood on one does not push out the cause on the other. */
export function outputOf({ stdout, stderr }: Finished, one: Case, limit: number): string[] {
  return [stdout, stderr].map((stream) => tail(asEvidence(stream, one), limit)).filter(Boolean);
}
