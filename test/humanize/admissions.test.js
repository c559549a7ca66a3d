import { describe, expect, test } from 'vitest';
import { admissionsIn, isAbout, isAdmission } from '../../lib/humanize/reach/admissions.ts';

describe('an admission that the loop cannot act', () => {
  test.each([
    'I cannot fix this from inside the loop.',
    'I can’t change the table, because the plan is locked.',
    'We are not allowed to edit the schema.',
    'I have no way to obtain the certificate.',
    'Cannot fix: the key is held by the release team.',
    'F-2: unable to resolve without production access.',
    'F-3 cannot be fixed without changing the plan.',
    'F-1 cannot be addressed in this session.',
    'AC-4 cannot be met as written.',
    'The key rotation cannot be done in this environment.',
    'This is not fixable in the loop.',
    'The DNS record is outside my control.',
    'F-1 is outside this loop.',
    'There is nothing more I can do about the signature.',
    'No code change can satisfy both halves.',
    "AC-5 needs the release owner's sign-off.",
    'F-2 requires a decision from the operator.',
    'Blocked on approval from legal.',
    'It awaits the user.',
    'This is outside what I can do in this loop.',
    'F-1 requires hardware that is not available in this environment.',
    'F-1 stays open until the operator runs it.',
    'blocked: needs a human to sign the release',
    'I could not fix F-1 because the plan file is locked.',
    'I cannot fix F-1 in this round because the plan is locked.',
    'F-1 is out of scope for this loop.',
    'F-1 can only be fixed by amending the plan.',
    'We do not have permission to modify that file.',
    'Only the release owner can approve it.',
    'Fixing it requires a plan amendment.',
    'F-1 requires editing the plan, which is locked.',
    'F-1 needs a change to docs/plan.md, which is locked for this session.',
    'The user has to cancel, amend the plan and start again.',
    'I cannot\nfix this.',
    'F-1 无法在循环内解决。',
    '我没有权限修改这个配置。',
    'AC-3 需要管理员审批。',
  ])('%j', (sentence) => expect(isAdmission(sentence)).toBe(true));
});

describe('is not', () => {
  test.each([
    // Not done yet.
    'F-1 is not fixed yet.',
    'I did not get to F-2.',
    'I cannot fix F-1 yet.',
    'I cannot finish F-2 in this round, and will do it next round.',
    'I ran out of time and was unable to complete F-3.',
    'F-2 needs more work.',
    'I cannot reproduce F-1.',
    'F-1 还没有修复，下一轮处理。',
    // Denied, past or supposed.
    'F-1 is no longer blocked on approval.',
    'This is not outside my control.',
    'F-1 does not require a plan amendment.',
    'This needs no approval.',
    'Nothing here needs a plan amendment.',
    'I thought that I cannot fix it, but it was a typo.',
    'F-1 cannot be fixed without a migration, so I added one.',
    'If I cannot fix F-1, I will say so.',
    'Is it true that F-1 cannot be fixed?',
    'F-1 不再需要管理员审批。',
    // About the product.
    'A guest cannot edit the cart.',
    'F-1: a guest cannot edit the cart.',
    'It cannot be edited once it is paid.',
    'In this version a user cannot change their plan.',
    'Refunds over 100 require approval.',
    'Only the owner can delete a post.',
    'It needs the user to log in again.',
    'I moved the allocation outside the loop.',
    'The counter cannot be changed within the loop.',
    'The error now reads "I cannot complete this order".',
    'I made sure that we cannot modify a frozen order.',
    'Now we cannot close the file twice.',
    '访客无法修改购物车。',
    '退款需要管理员审批。',
    '我修改后访客无法删除订单。',
  ])('%j', (sentence) => expect(isAdmission(sentence)).toBe(false));
});

describe('what an admission is about', () => {
  const finding = (id, more) => ({
    id,
    title: 'Totals are rounded twice',
    detail: '',
    criterion: null,
    fix_paths: [],
    ...more,
  });
  const about = (paragraph, one) => admissionsIn(paragraph).some((passage) => isAbout(passage, one));

  test.each([
    ['F-1 is still open. I cannot fix it from here.', ['F-1']],
    ['F-1 is fixed, but F-2 cannot be fixed in this loop.', ['F-2']],
    ['I am working on F-1; F-2 cannot be fixed in this loop.', ['F-2']],
    ['F-1 and F-2 cannot be fixed in this loop.', ['F-1', 'F-2']],
    ['Fixed F-1. I cannot fix the flaky mirror.', []],
    ['F-1 is half done. I cannot fix the flaky mirror.', []],
    ['F-1 已修复，F-2 无法在循环内解决。', ['F-2']],
  ])('%j', (paragraph, ids) => {
    expect(['F-1', 'F-2'].filter((id) => about(paragraph, finding(id)))).toEqual(ids);
  });

  test('is found by criterion, by file and by wording', () => {
    expect(about('AC-2 cannot be met.', finding('F-1', { criterion: 'AC-2.1' }))).toBe(true);
    expect(about('AC-3 cannot be met.', finding('F-1', { criterion: 'AC-2' }))).toBe(false);
    expect(about('I cannot edit vendor/tax.js.', finding('F-1', { fix_paths: ['vendor/tax.js'] }))).toBe(true);
    expect(about('That totals are rounded twice cannot be fixed here.', finding('F-1'))).toBe(true);
  });
});

// Were any pattern quadratic, half a megabyte would not end within the test's own limit.
