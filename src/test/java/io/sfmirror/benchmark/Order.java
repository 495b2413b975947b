package io.sfmirror.benchmark;

/** The two sets of rows that are loaded, each an object of its own. */
enum Order {
  ASCENDING("Large__c", "ascending"),
  /** Ids and stamps descend within each job, and two in five texts are null. */
  NEWEST_FIRST("Newest__c", "newest first");

  final String object;
  final String label;

  Order(String object, String label) {
    this.object = object;
    this.label = label;
  }

  /** The row at this position, if all of that many came from one job. */
  String[] rowAt(int position, int rows) {
    return this == ASCENDING
        ? Rows.row(Rows.FIELDS, position)
        : Rows.sparseRow(rows - 1 - position);
  }
}
