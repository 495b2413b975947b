package io.sfmirror.config;

/** What happens to a row that Salesforce no longer has. */
public enum DeleteMode {
  REMOVE,
  FLAG,
  IGNORE;

  /** Whether deletes are looked for at all. */
  public boolean appliesDeletes() {
    return this != IGNORE;
  }

  /** Whether a deleted row stays in the table, marked as deleted. */
  public boolean flagsRows() {
    return this == FLAG;
  }

  public boolean removesRows() {
    return this == REMOVE;
  }
}
