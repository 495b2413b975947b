package io.sfmirror.salesforce.extract;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Counts the rows that Salesforce has counted for a read and not delivered, whichever way it was
 * tried. The other rows can be loaded, but that a row is not among them proves nothing.
 */
final class ShortReads {
  private final Consumer<String> warnings;
  private final AtomicLong withheld = new AtomicLong();

  ShortReads(Consumer<String> warnings) {
    this.warnings = warnings;
  }

  void add(long rows) {
    withheld.addAndGet(rows);
    warnings.accept(
        "Salesforce delivers fewer rows than it counts, also when they are paged by Id. Those that"
            + " came are used, and no row is deleted for being absent.");
  }

  long withheld() {
    return withheld.get();
  }
}
