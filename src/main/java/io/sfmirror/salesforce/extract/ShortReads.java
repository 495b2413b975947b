package io.sfmirror.salesforce.extract;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Counts the reads that ended with fewer rows than Salesforce counts, whichever way they were
 * tried. Their rows can be loaded, but that a row is not among them proves nothing.
 */
final class ShortReads {
  private final Consumer<String> warnings;
  private final AtomicInteger count = new AtomicInteger();

  ShortReads(Consumer<String> warnings) {
    this.warnings = warnings;
  }

  void add() {
    count.incrementAndGet();
    warnings.accept(
        "Salesforce delivers fewer rows than it counts, also when they are paged by Id. Those that"
            + " came are used, and no row is deleted for being absent. If this lasts, ask"
            + " Salesforce Support which rows it withholds.");
  }

  int count() {
    return count.get();
  }
}
