package io.sfmirror.report;

/** What a sync did to one table. {@code updated} counts rows whose content changed. */
public record Counts(long extracted, long inserted, long updated, long deleted, long rejected) {
  public static final Counts NONE = new Counts(0, 0, 0, 0, 0);

  /**
   * Adds a later step. Rejected is the number of rows waiting now, so it is replaced and not
   * summed.
   */
  public Counts plus(Counts later) {
    return new Counts(
        extracted + later.extracted,
        inserted + later.inserted,
        updated + later.updated,
        deleted + later.deleted,
        later.rejected);
  }

  public boolean hasChanges() {
    return inserted + updated + deleted > 0;
  }

  public Counts withRejected(long waiting) {
    return new Counts(extracted, inserted, updated, deleted, waiting);
  }
}
