import { closeSync, fstatSync, ftruncateSync, openSync, readSync, writeFileSync } from 'node:fs';

const CAP_BYTES = 2 * 1024 * 1024;
const KEPT_AT_EACH_END = CAP_BYTES / 4;
const CUT = '\n[rlcr-check left out the middle of this transcript]\n';

/** All that a round's agents print, written as it arrives. Past the cap it keeps its beginning and its end. */
export class Transcript {
  readonly #file: number;
  #size: number;

  constructor(path: string) {
    this.#file = openSync(path, 'a+');
    this.#size = fstatSync(this.#file).size;
  }

  add(output: Buffer | string): void {
    writeFileSync(this.#file, output);
    this.#size += Buffer.byteLength(output);
    if (this.#size <= CAP_BYTES) return;
    const end = Buffer.alloc(KEPT_AT_EACH_END);
    readSync(this.#file, end, 0, end.length, this.#size - end.length);
    ftruncateSync(this.#file, KEPT_AT_EACH_END);
    this.#size = KEPT_AT_EACH_END;
    this.add(CUT);
    this.add(end);
  }

  close(): void {
    closeSync(this.#file);
  }
}
