import * as z from 'zod';
import type { Inputs } from './qa.ts';

const position = z.int().nonnegative();

const unit = z.object({
  /** Empty where the unit is the whole test file. */
  id: z.string(),
  /** The commit at which it last ran. */
  head: z.string(),
  seconds: z.number(),
  skipped: z.boolean(),
  doubt: z.string().nullable(),
});

const source = z.object({ path: z.string(), fingerprint: z.string(), text: z.string() });

const suite = z.object({
  scenario: z.string(),
  definition: z.string(),
  /** The repository's files at the last call, by which an added or deleted one is known. */
  listing: z.array(z.string()),
  /** Files that look like tests, and that the runner did not take for any, with their fingerprints then. */
  others: z.record(z.string(), z.string()),
  isolated: z.boolean(),
  /** The digest of the content on which it last ran whole. */
  whole_on: z.string().nullable(),
  memo: z.string().optional(),
});

/** The execution records of one QA receipt. Each table's entries refer to the one above by position. */
export const storedRecords = z.object({
  schema: z.literal(1),
  sources: z.array(source),
  visits: z.array(z.tuple([position, z.string()])),
  reaches: z.array(z.array(position)),
  suites: z.array(
    suite.extend({
      shared: z.array(z.tuple([z.string(), z.string()])),
      files: z.array(
        z.object({ path: z.string(), token: z.string(), units: z.array(unit.extend({ reaches: z.array(position) })) }),
      ),
    }),
  ),
});
export type StoredRecords = z.infer<typeof storedRecords>;

/** A source file as a test loaded it. */
export type Source = z.infer<typeof source>;

/** What a test executed of one source. */
export interface Visit {
  source: Source;
  marks: string;
}

export type RecordedUnit = z.infer<typeof unit> & {
  /** Its own, and then any that it has in common with others. */
  reaches: Visit[][];
};

export interface FileRecord {
  /** The same is in the file's capture. If it is not, the two come from different runs. */
  token: string;
  units: RecordedUnit[];
}

/** What a suite's tests executed, each at its last live run. */
export type SuiteRecord = z.infer<typeof suite> & {
  /** The inputs that every test depends on. */
  shared: Inputs;
  files: Map<string, FileRecord>;
};

/** By scenario. */
export type SuiteRecords = Map<string, SuiteRecord>;
