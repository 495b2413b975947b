package io.sfmirror.salesforce.extract;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.failure.Failure;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The order of a Bulk job's pages. Each page has a locator, and its reply names that of the next.
 * Where Salesforce also lists them in advance (resultPages), several can be downloaded at once.
 */
final class ResultPages {
  private static final Logger LOG = LoggerFactory.getLogger(ResultPages.class);
  private static final int FIRST_VERSION = 58;
  // A link's host and path are never used, so that the token goes nowhere else.
  private static final Pattern LOCATOR = Pattern.compile("[?&]locator=([^&]+)");
  private static final Pattern QUERY_STRING =
      Pattern.compile("(?i)/resultPages(\\?[\\w=&%.:+~-]+)$");

  private final List<String> listed;
  // The index of the last listed page that was read.
  private int lastListedIndex = -1;

  ResultPages(List<String> listed) {
    this.listed = listed;
  }

  /**
   * Without a list if Salesforce gives none, or none that makes sense for the job's number of rows.
   */
  static ResultPages ask(ApiCalls calls, String object, String job, long rows) {
    if (rows < 2
        || calls.shared().version() < FIRST_VERSION
        || calls.shared().limit().connections() == 1) {
      return new ResultPages(List.of());
    }
    try {
      List<String> listed = list(new RestApi(calls), object, job, rows);
      // A single page may be huge, and is better read in pieces.
      return new ResultPages(listed.size() > 1 ? listed : List.of());
    } catch (SalesforceFailure e) {
      if (e.scope() == Failure.Scope.RUN) {
        throw e;
      }
      LOG.debug("{}: the pages are read one by one, after: {}", object, e.getMessage());
      return new ResultPages(List.of());
    }
  }

  /**
   * The names changed with API version 63, and Salesforce's guide spells the next link in two ways.
   */
  private static List<String> list(RestApi rest, String object, String job, long rows) {
    Set<String> locators = new LinkedHashSet<>();
    String queryString = "";
    while (true) {
      JsonNode reply = rest.get(object, "jobs/query/" + job + "/resultPages" + queryString);
      List<String> links = new ArrayList<>(reply.findValuesAsText("resultUrl"));
      links.addAll(reply.findValuesAsText("resultLink"));
      for (String link : links) {
        if (!locators.add(locatorOf(link)) || locators.size() > rows) {
          throw unusable("a page twice, or more pages than rows");
        }
      }
      if (reply.path("done").asBoolean()) {
        return List.copyOf(locators);
      }
      if (links.isEmpty()) {
        throw unusable("no page");
      }
      String nextLink = reply.hasNonNull("nextRecordUrl") ? "nextRecordUrl" : "nextRecordsUrl";
      queryString = find(QUERY_STRING, reply.path(nextLink).asText());
    }
  }

  private static String locatorOf(String link) {
    try {
      return URLDecoder.decode(find(LOCATOR, link).replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw unusable("a malformed locator");
    }
  }

  private static String find(Pattern part, String link) {
    Matcher found = part.matcher(link);
    if (!found.find()) {
      throw unusable("a link of an unknown form");
    }
    return found.group(1);
  }

  private static SalesforceFailure unusable(String what) {
    return SalesforceFailure.broken("resultPages gave " + what, null);
  }

  /** The empty locator stands for the start of the results, and for their end. */
  String first() {
    return listed.isEmpty() ? "" : listed.get(0);
  }

  boolean isListed(String locator) {
    return listed.contains(locator);
  }

  /** None if the page itself is not listed. */
  List<String> listedAfter(String locator) {
    return isListed(locator)
        ? listed.subList(listed.indexOf(locator) + 1, listed.size())
        : List.of();
  }

  /**
   * The page to read after this one.
   *
   * <p>It is not documented whether a listed page names the next listed one, or none. Either way
   * the list decides. A locator that is not listed leads to the rest of a page, and is followed.
   *
   * @param whole whether it was asked for as it is listed, with no limit on its rows
   * @param nextInHeader the locator that its reply named
   * @param hasAllRows whether as many rows have come as the job announced
   */
  String next(String locator, boolean whole, String nextInHeader, boolean hasAllRows) {
    lastListedIndex = isListed(locator) ? listed.indexOf(locator) : lastListedIndex;
    String nextListed =
        lastListedIndex >= 0 && lastListedIndex + 1 < listed.size()
            ? listed.get(lastListedIndex + 1)
            : "";
    if (nextInHeader.isEmpty()) {
      // Pages that were not whole may have run through the rest of the list.
      return !whole && hasAllRows ? "" : nextListed;
    }
    return whole && isListed(nextInHeader) ? nextListed : nextInHeader;
  }
}
