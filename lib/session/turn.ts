import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../../schemas/session.ts';
import type { Repo } from '../git/repo.ts';
import { ifPresent } from '../store/files.ts';
import { whileWriting } from '../store/session-mutexes.ts';
import { readOpenSession, stateFile } from '../store/state.ts';
import { publish } from './publish.ts';
import type { Files } from './render.ts';

const POLL_MS = 200;

/** The operator changed the session under a running stop, and the operator wins. */
export class Overtaken extends Error {}

/** One stop's hold on the session. It saves only over what it last saw. */
export class Turn {
  readonly repo: Repo;
  session: Session;
  #stamp: string | null;

  private constructor(repo: Repo, session: Session) {
    this.repo = repo;
    this.session = session;
    this.#stamp = this.#stampOnDisk();
  }

  static begin(repo: Repo): Promise<Turn | null> {
    return whileWriting(repo, () => {
      const session = readOpenSession(repo.root);
      return session && new Turn(repo, session);
    });
  }

  #stampOnDisk(): string | null {
    const stats = ifPresent(() => statSync(join(this.repo.root, stateFile(this.session.id)), { bigint: true }));
    return stats && `${stats.ino} ${stats.mtimeNs} ${stats.size}`;
  }

  async save(next: Session, files?: Files): Promise<void> {
    await whileWriting(this.repo, async () => {
      if (this.#stampOnDisk() !== this.#stamp) throw new Overtaken();
      await publish(this.repo, this.session, next, files);
      this.session = next;
      this.#stamp = this.#stampOnDisk();
    });
  }

  /** Runs long work with a signal that fires when the turn is overtaken. */
  async interruptibly<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    const controller = new AbortController();
    const timer = setInterval(() => this.#stampOnDisk() === this.#stamp || controller.abort(new Overtaken()), POLL_MS);
    try {
      return await work(controller.signal);
    } finally {
      clearInterval(timer);
    }
  }
}
