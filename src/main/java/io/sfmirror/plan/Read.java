package io.sfmirror.plan;

import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Checkpoint.Loading;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.soql.Query;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One thing that a run asks Salesforce for. Its name and reason are what a dry run prints. */
public sealed interface Read {
  String name();

  String reason();

  /** Null where the query is not known in advance, as for rows that are asked for by Id. */
  default @Nullable Query query() {
    return null;
  }

  /**
   * A large first load. Its rows go straight into the table, page by page, and not through a stage.
   */
  record DirectLoad(Query query, Loading from) implements Read {
    @Override
    public String name() {
      return "direct load";
    }

    @Override
    public String reason() {
      return from.cursor().isEmpty()
          ? "the table is empty and the rows are many, so they go straight into it"
          : "an interrupted load goes on after its first " + from.rows() + " rows";
    }
  }

  /** Follows a resumed load. It is a plan of its own, made once the load is done. */
  record CatchUp() implements Read {
    @Override
    public String name() {
      return "catch-up";
    }

    @Override
    public String reason() {
      return "rows may have changed since the load first began; this is planned once it is done";
    }
  }

  /** The Ids of all rows in the window, inside {@code where} or not. */
  record ChangedIds(Query query) implements Read {
    @Override
    public String name() {
      return "changed Ids";
    }

    @Override
    public String reason() {
      return "an edit can take a row out of 'where'";
    }
  }

  /** The whole rows of the window. */
  record ChangedRows(Query query, Window window) implements Read {
    @Override
    public String name() {
      return window.start() == null ? "all rows" : "changed rows";
    }

    @Override
    public String reason() {
      return window.reason();
    }
  }

  /** The rows that earlier runs could not store, by Id. */
  record RetryRejects() implements Read {
    @Override
    public String name() {
      return "rejected rows";
    }

    @Override
    public String reason() {
      return "any rows that earlier runs could not store are asked for by Id";
    }
  }

  /** The rows that the request names. */
  record NamedRows(List<String> ids) implements Read {
    @Override
    public String name() {
      return "named rows";
    }

    @Override
    public String reason() {
      return "they were asked for by Id";
    }
  }

  /**
   * The Ids in Salesforce's log of deletes.
   *
   * @param lastReconcile deletes before this time are known, so a gap in the log before it does no
   *     harm
   */
  record DeleteLog(Instant since, @Nullable Instant lastReconcile) implements Read {
    @Override
    public String name() {
      return "delete log";
    }

    @Override
    public String reason() {
      return "it lists the hard deletes since "
          + Watermark.of(since)
          + ", which queries cannot see";
    }
  }

  /**
   * A comparison of all Ids. Rows that Salesforce no longer has are deleted, and rows whose stamps
   * differ are read.
   *
   * @param query for the Id and stamps of every row; null if the run reads every row anyway
   * @param readsMissing whether rows that the table lacks are read too
   * @param readsIncomplete whether rows are read too that are missing from one of the tables into
   *     which a wide object is split. Not during a back-fill, which may have just added such a
   *     table.
   */
  record Reconcile(
      Set<ReconcileReason> reasons,
      @Nullable Query query,
      boolean readsMissing,
      boolean readsIncomplete)
      implements Read {
    @Override
    public String name() {
      return "reconcile";
    }

    @Override
    public String reason() {
      return reasons.stream().map(ReconcileReason::text).collect(joining("; "));
    }
  }

  /**
   * The Id and some fields of every row, for values that no stamp announces.
   *
   * @param unfilled fields that are new, changed, or back after being hidden
   * @param computed formula fields whose refresh is due
   */
  record Backfill(Query query, List<FieldDescription> unfilled, List<FieldDescription> computed)
      implements Read {
    @Override
    public String name() {
      return unfilled.isEmpty() ? "formula refresh" : "back-fill";
    }

    @Override
    public String reason() {
      return Stream.concat(
              list("old rows need the values of ", unfilled),
              list("no stamp moves with the values of ", computed))
          .collect(joining("; "));
    }

    private static Stream<String> list(String lead, List<FieldDescription> fields) {
      return fields.isEmpty()
          ? Stream.of()
          : Stream.of(fields.stream().map(FieldDescription::name).collect(joining(", ", lead, "")));
    }
  }
}
