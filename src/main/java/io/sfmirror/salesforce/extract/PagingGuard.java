package io.sfmirror.salesforce.extract;

import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.text.Plural;
import java.util.HashSet;
import java.util.Set;

/** Stops a read whose pages repeat or never end, before it has spent the day's API calls. */
final class PagingGuard {
  private static final int SPARE_EMPTY_PAGES = 10;

  private final long announced;
  private final Set<String> locators = new HashSet<>();
  private long rows;
  private long emptyPages;

  /** {@code announced} is the size of the whole result, or negative if Salesforce did not say. */
  PagingGuard(long announced) {
    this.announced = announced;
  }

  /** Throws if the locator of the next page is not worth following. */
  void requireProgress(long rowsOfPage, String nextLocator) {
    rows += rowsOfPage;
    emptyPages += rowsOfPage == 0 ? 1 : 0;
    if (!locators.add(nextLocator)) {
      throw new IncompleteRead("Salesforce sent the same locator for a next page twice");
    }
    if (announced >= 0 && rows > announced) {
      throw new IncompleteRead(
          "Salesforce announced " + Plural.of(announced, "row") + " and kept sending more");
    }
    // A page can be empty for a good reason, if all of its rows were deleted during the read.
    if (emptyPages > Math.max(0, announced) / SoapApi.SMALLEST_PAGE + SPARE_EMPTY_PAGES) {
      throw new IncompleteRead("Salesforce kept sending empty pages");
    }
  }
}
