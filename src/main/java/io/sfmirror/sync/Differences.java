package io.sfmirror.sync;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.merge.Comparison;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.rows.IdRange;
import java.time.Instant;

/**
 * How a table differs from the live rows in Salesforce, or from a range of them. A reconcile and
 * verify both find that out here.
 *
 * <p>Stamps are compared as well as Ids. Say a row was edited on Tuesday, and Monday's backup was
 * then restored: every Id is there, and only the stamp shows that the row is outdated.
 *
 * @param org the work table for Salesforce's side
 */
public record Differences(ReplicatedObject object, ObjectTable table, Stage stage, WorkTable org) {
  public IdSet inSalesforce() {
    return org.checkedIds();
  }

  /** The rows that the table lacks, other than those that {@code startDate} leaves out. */
  public IdSet missing() {
    FieldDescription filter = object.changeFields().filter();
    Instant startDate = object.settings().startDate();
    IdSet missing = new Comparison(org).missing();
    return filter == null || startDate == null ? missing : missing.in(org.since(filter, startDate));
  }

  public IdSet different() {
    return new Comparison(org).different();
  }

  IdSet outdated() {
    return new Comparison(org).outdated();
  }

  /** The table's live rows that Salesforce did not return. */
  public IdSet absent(IdRange range) {
    return table.liveRows(range).notIn(inSalesforce());
  }
}
