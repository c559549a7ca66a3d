import type * as z from 'zod';
import { config } from './config.ts';
import { exitReasonFile } from './exit-reason.ts';
import { journalEntry } from './journal.ts';
import { lessonsFile } from './lessons.ts';
import { qaHeader, qaLedger, qaPayload } from './qa.ts';
import { receipt } from './receipt.ts';
import { review } from './review.ts';
import { scenarioSpec } from './scenario.ts';
import { sessionHeader, sessionLedger } from './session.ts';

/** The formats that ship as `schemas/<name>.json`. */
export const SHIPPED: Record<string, z.ZodType> = {
  config,
  scenario: scenarioSpec,
  review,
  state: sessionHeader,
  'state-ledger': sessionLedger,
  'exit-reason': exitReasonFile,
  receipt,
  'qa-payload': qaPayload,
  'qa-receipt': qaHeader,
  'qa-receipt-ledger': qaLedger,
  journal: journalEntry,
  lessons: lessonsFile,
};
