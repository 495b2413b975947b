package io.sfmirror.salesforce.extract;

import com.fasterxml.jackson.core.filter.TokenFilter;
import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.salesforce.http.Json;
import io.sfmirror.salesforce.http.Reply;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps only what the {@link Prober} reads of a composite reply. A changed describe, or a long
 * delete log, can have megabytes.
 */
final class ProbeReplyFilter extends TokenFilter {
  private static final Set<String> NAMES =
      Set.of(
          "compositeResponse",
          "referenceId",
          "httpStatusCode",
          "body",
          "errorCode",
          "message",
          "totalSize",
          "records",
          "Id",
          "deletedRecords",
          "id",
          "earliestDateAvailable");

  static JsonNode read(Reply reply) throws IOException {
    return Json.parse(reply, new ProbeReplyFilter());
  }

  @Override
  public @Nullable TokenFilter includeProperty(String name) {
    return NAMES.contains(name) ? this : null;
  }

  /** One Id more than is kept shows that the log is too long. */
  @Override
  public @Nullable TokenFilter includeElement(int index) {
    return index <= Prober.MOST_IDS_KEPT ? this : null;
  }

  @Override
  public boolean includeEmptyArray(boolean contentsFiltered) {
    return true;
  }

  @Override
  public boolean includeEmptyObject(boolean contentsFiltered) {
    return true;
  }
}
