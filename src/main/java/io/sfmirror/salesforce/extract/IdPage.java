package io.sfmirror.salesforce.extract;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The first page of a query in order of Id. It is complete up to its last Id, and needs no cursor
 * to go on from.
 *
 * @param lastId null if no rows follow this page
 */
public record IdPage(long rows, @Nullable String lastId) {
  private static final Logger LOG = LoggerFactory.getLogger(IdPage.class);

  /** Empty if the object cannot be read in this way. Some rows may have been delivered even so. */
  static Optional<IdPage> read(SoapApi soap, Query query, int mostRows, RowSink sink) {
    // A retried call repeats rows.
    Set<String> distinct = new LinkedHashSet<>();
    SoapApi.Page page;
    try {
      page =
          soap.queryAll(
              query.name(),
              query.soql() + " ORDER BY Id LIMIT " + mostRows,
              query.fieldNames(),
              values -> {
                distinct.add(Ids.require(query.name(), values[0]));
                sink.row(values);
              });
    } catch (SalesforceFailure e) {
      if (!e.isRefusal() || e.isUnknownField()) {
        throw e;
      }
      LOG.debug("{}: not read page by page, after: {}", query.name(), e.getMessage());
      return Optional.empty();
    }
    List<String> ids = List.copyOf(distinct);
    boolean complete = page.locator() == null ? page.rows() >= page.announced() : !ids.isEmpty();
    if (!complete || !ascend(query.afterId(), ids)) {
      return Optional.empty();
    }
    boolean isLast = page.locator() == null && page.rows() < mostRows;
    return Optional.of(new IdPage(ids.size(), isLast ? null : ids.get(ids.size() - 1)));
  }

  private static boolean ascend(@Nullable String after, List<String> ids) {
    String previous = requireNonNullElse(after, "");
    for (String id : ids) {
      if (id.compareTo(previous) <= 0) {
        return false;
      }
      previous = id;
    }
    return true;
  }
}
