// A small project, in the notation of suites.js.
export const CART = `export function total(prices) {
  if (prices.length === 0) {
    return 0;
  }
  return prices.reduce((sum, price) => sum + price);
}

export function label(name) {
  return name.toUpperCase();
}
`;
export const cartTest = (check) =>
  `import { total, label } from '../src/cart';\ntest('holds', () => assert.equal(${check}));`;
export const SHOP = {
  'src/cart': CART,
  'rates.txt': '20',
  'test/empty': cartTest('total([]), 0'),
  'test/sum': cartTest('total([1, 2]), 3'),
  'test/label': cartTest(`label('a'), 'A'`),
  'test/rate': `import fs from 'node:fs';\ntest('holds', () => assert.equal(fs.readFileSync('rates.txt', 'utf8'), '20'));`,
};
