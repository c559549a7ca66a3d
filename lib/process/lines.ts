import { StringDecoder } from 'node:string_decoder';

const LONGEST_LINE = 8 * 1024 * 1024;

/** Cuts a stream into lines. Unlike `readline`, it does not hold on to a line that never ends. */
export class Lines {
  readonly #decoder = new StringDecoder();
  #unfinished = '';

  add(chunk: Buffer): string[] {
    const lines = this.#decoder.write(chunk).split('\n');
    lines[0] = this.#unfinished.length < LONGEST_LINE ? this.#unfinished + lines[0] : this.#unfinished;
    this.#unfinished = lines.pop() ?? '';
    return lines;
  }

  /** What follows the last newline. */
  rest(): string {
    return this.#unfinished;
  }
}
