package io.sfmirror.simulator;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** Writes the reply of a Bulk job's resultPages, in the shape of the request's API version. */
public final class ResultLinks {
  private static final int FIRST_VERSION = 58;
  private static final int FIRST_WITH_WHOLE_PATHS = 63;
  private static final int LINKS_A_REPLY = 5;

  private ResultLinks() {}

  /** {@code locators} are those of all pages from the one that the request asks for. */
  public static Response reply(Request request, List<String> locators) {
    int version = request.apiVersion();
    if (version < FIRST_VERSION) {
      throw Refusal.notFound();
    }
    boolean older = version < FIRST_WITH_WHOLE_PATHS;
    String job =
        (older ? "" : "/services/data/v" + version + ".0")
            + "/jobs/query/"
            + request.segmentAfter("query");
    boolean done = locators.size() <= LINKS_A_REPLY;
    // Salesforce's guide spells this link in lower case.
    ObjectNode reply = Response.JSON.createObjectNode().put("done", done);
    reply.put(
        "nextRecordsUrl",
        done ? null : job + "/resultpages?locator=" + locators.get(LINKS_A_REPLY));
    ArrayNode links = reply.putArray(older ? "resultChunks" : "resultPages");
    for (String locator : done ? locators : locators.subList(0, LINKS_A_REPLY)) {
      links
          .addObject()
          .put(older ? "resultLink" : "resultUrl", job + "/results?locator=" + locator);
    }
    return Response.json(reply);
  }
}
