import { closeSync, fstatSync, openSync, readSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const KEPT_BYTES = 8 * 1024 * 1024;

/** Where one of a child's streams goes. Of too much output, the end is kept. */
export interface Capture {
  stdio: 'pipe' | number;
  keep(chunk: Buffer): void;
  text(): string;
  close(): void;
}

export function piped(): Capture {
  const chunks: Buffer[] = [];
  let size = 0;
  return {
    stdio: 'pipe',
    keep(chunk) {
      chunks.push(chunk);
      size += chunk.length;
      while (size > KEPT_BYTES) size -= chunks.shift()?.length ?? 0;
    },
    text: () => Buffer.concat(chunks).toString(),
    close() {},
  };
}

/** The file is unlinked at once, so not even a kill leaves it behind. */
export function spooled(): Capture {
  const path = join(tmpdir(), `rlcr-output-${crypto.randomUUID()}`);
  const file = openSync(path, 'ax+', 0o600);
  rmSync(path);
  return {
    stdio: file,
    keep() {},
    text() {
      const { size } = fstatSync(file);
      const end = Buffer.alloc(Math.min(size, KEPT_BYTES));
      readSync(file, end, 0, end.length, size - end.length);
      return end.toString();
    },
    close: () => closeSync(file),
  };
}
