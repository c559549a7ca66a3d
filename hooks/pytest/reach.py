"""What tests depend on, as it is gathered and as it is reported."""

import sys
import weakref


class Reach:
    """What one owner did, and the other owners whose work it used."""

    def __init__(self):
        #: Pairs of a path and a dotted name.
        self.functions = set()
        self.modules = set()
        self.reads = set()
        #: Why the rest may be incomplete.
        self.doubt = None
        self.uses = set()
        self._total = None

    def add(self, other):
        self.functions |= other.functions
        self.modules |= other.modules
        self.reads |= other.reads
        self.doubt = self.doubt or other.doubt

    def with_what_it_used(self):
        """To be asked once all the work is done."""
        whole = Reach()
        whole.add(self)
        for used in self.uses:
            whole.add(used._closure())
        return whole

    def _closure(self):
        if self._total is None:
            self._total, found, pending = Reach(), {self}, [self]
            while pending:
                owner = pending.pop()
                self._total.add(owner)
                pending += owner.uses - found
                found |= owner.uses
        return self._total


class Caches:
    """A hit in an `lru_cache` executes nothing, so it inherits from whoever filled the cache.

    Clearing the caches between tests would be simpler, but would fail tests that hold on to a cached object.
    """

    def __init__(self):
        # Python 3.8 allows no weak reference to one.
        self._known = weakref.WeakKeyDictionary() if sys.version_info >= (3, 9) else {}

    def add(self, cache):
        self._known[cache] = (type(cache).cache_info(cache), Reach())

    def settle(self, owner):
        """Puts all use of the caches since the last call down to this owner."""
        for cache, (before, contents) in list(self._known.items()):
            now = type(cache).cache_info(cache)
            if now.hits != before.hits:
                owner.uses.add(contents)
            if (now.misses, now.currsize) != (before.misses, before.currsize):
                contents.uses.add(owner)
            self._known[cache] = (now, contents)
