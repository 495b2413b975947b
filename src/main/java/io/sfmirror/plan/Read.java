package io.sfmirror.plan;

import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Checkpoint.Loading;
import io.sfmirror.checkpoint.PartialRead;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.soql.Query;
import io.sfmirror.text.Plural;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One thing that a run asks Salesforce for. Its name and reason are what a dry run prints. */
public interface Read {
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
          : "an interrupted load goes on after its first " + Plural.of(from.rows(), "row");
    }
  }

  /** The rows that an earlier run had no API calls left for. */
  record RestOfWindow(Query query, PartialRead from) implements Read {
    @Override
    public String name() {
      return "rest of the rows";
    }

    @Override
    public String reason() {
      return "an earlier run's API calls ran out, so its read goes on from there";
    }
  }

  /** Follows a resumed read. It is a plan of its own, made once that read is done. */
  record CatchUp() implements Read {
    @Override
    public String name() {
      return "catch-up";
    }

    @Override
    public String reason() {
      return "rows may have changed since that read first began; this is planned once it is done";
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

  /** The rows that earlier runs could not store, and those whose erasure was undone, by Id. */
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

  /**
   * A back-fill reads live rows alone. These are asked for by Id, in case the recycle bin has them.
   */
  record FlaggedRows() implements Read {
    @Override
    public String name() {
      return "flagged rows";
    }

    @Override
    public String reason() {
      return "a hashed column has to be filled again, in the rows that are flagged as deleted too";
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

  /** The rows whose lookups lead to a replicated parent that has been deleted since then. */
  record ClearedLookups(Instant since) implements Read {
    @Override
    public String name() {
      return "children of deleted parents";
    }

    @Override
    public String reason() {
      return "a parent's delete clears the lookups to it and moves no stamp, so rows that point to"
          + " parents deleted since "
          + Watermark.of(since)
          + " are read again";
    }
  }

  /**
   * Follows a read of every row, and needs no query: the rows that did not come are gone. A
   * reconcile that does need one is upkeep.
   */
  record Reconcile(Set<ReconcileReason> reasons) implements Read {
    @Override
    public String name() {
      return "reconcile";
    }

    @Override
    public String reason() {
      return reasons.stream().map(ReconcileReason::text).collect(joining("; "));
    }
  }
}
