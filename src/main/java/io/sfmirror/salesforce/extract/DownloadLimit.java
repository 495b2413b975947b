package io.sfmirror.salesforce.extract;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * How many pages of one read are downloaded at once. Each time that Salesforce refuses a page for
 * its concurrency limit, that is one fewer, down to one.
 */
final class DownloadLimit {
  private final Semaphore permits;
  private final AtomicInteger most;

  DownloadLimit(int most) {
    this.permits = new Semaphore(most, /* fair= */ true);
    this.most = new AtomicInteger(most);
  }

  <T> T run(ApiCalls.Io<T> download) throws IOException {
    try {
      permits.acquire();
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }

    boolean givesUpPermit = false;
    try {
      return download.get();
    } catch (SalesforceFailure e) {
      givesUpPermit = e.isConcurrencyLimit() && most.getAndUpdate(n -> Math.max(1, n - 1)) > 1;
      throw e;
    } finally {
      if (!givesUpPermit) {
        permits.release();
      }
    }
  }
}
