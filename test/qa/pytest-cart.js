// A small Python project, and the ids of its tests.
export const CART = `def total(prices):
    return sum(prices)

def discount(price):
    return price - 1

def unused():
    return 0
`;
export const FILES = {
  'cart.py': CART,
  'tests/test_cart.py': `import time
from cart import *

def test_total():
    time.sleep(0.02)
    assert total([1, 2]) == 3

def test_discount():
    time.sleep(0.02)
    assert discount(2) == 1
`,
  'tests/test_other.py': 'def test_quick():\n    pass\n',
};
export const [TOTAL, DISCOUNT] = ['total', 'discount'].map((name) => `tests/test_cart.py::test_${name}`);
export const SMOKE = 'tests/test_other.py::test_quick';
