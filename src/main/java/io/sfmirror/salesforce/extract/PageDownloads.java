package io.sfmirror.salesforce.extract;

import static java.util.Objects.requireNonNull;

import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.http.ConnectionLimit;
import io.sfmirror.salesforce.http.ConnectionLimit.Place;
import io.sfmirror.salesforce.http.Reply;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.salesforce.http.TemporaryFile;
import io.sfmirror.threads.Threads;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches the pages of one Bulk job. While one is being read, the next few are downloaded into
 * temporary files. So rows still arrive in order, and memory does not grow with the number or the
 * size of the pages.
 */
final class PageDownloads implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PageDownloads.class);
  // Close to the API reserve, a later page must not take the call that this one needs.
  private static final int CALLS_TO_DOWNLOAD_AHEAD = 100;

  private final ApiCalls calls;
  private final RestApi rest;
  private final ConnectionLimit limit;
  private final String object;
  private final Runnable onProgress;
  // By resource.
  private final Map<String, Download> ahead = new HashMap<>();
  private int mostAhead;
  private boolean canWriteFiles = true;

  /** {@code onProgress} is called as bytes arrive, from several threads. */
  PageDownloads(ApiCalls calls, String object, Runnable onProgress) {
    this.calls = calls;
    this.rest = new RestApi(calls);
    this.limit = calls.shared().limit();
    this.object = object;
    this.onProgress = onProgress;
    this.mostAhead = limit.connections() - 1;
  }

  /**
   * Returns a page, which the caller closes, and starts on those that follow.
   *
   * @param toFile whether a page that is not under way yet has to arrive whole before it is read
   */
  Reply open(String resource, boolean toFile, Stream<String> following) {
    Download started = ahead.remove(resource);
    try {
      downloadAhead(following);
      return started == null
          ? fetch(resource, toFile && canWriteFiles)
          : Threads.await(started.reply);
    } catch (TemporaryFile.Unwritable e) {
      LOG.warn(
          "{}: {} Its pages are read one at a time, which is slower. Make room there, or name"
              + " another folder with -Djava.io.tmpdir.",
          object,
          e.getMessage());
      canWriteFiles = false;
      mostAhead = 0;
      downloadAhead(Stream.empty());
      return fetch(resource, false);
    } catch (RuntimeException e) {
      if (started != null) {
        started.cancel();
      }
      if (e instanceof SalesforceFailure refusal && refusal.isConcurrencyLimit()) {
        mostAhead = Math.max(0, mostAhead - 1);
      }
      throw e;
    }
  }

  /**
   * Starts the first few, as far as connections are free, and gives up any that are not among them.
   */
  void downloadAhead(Stream<String> resources) {
    List<String> wanted = resources.limit(limit.connections() - 1).toList();
    List.copyOf(ahead.keySet()).stream()
        .filter(resource -> !wanted.contains(resource))
        .forEach(resource -> requireNonNull(ahead.remove(resource)).cancel());
    for (String resource : wanted) {
      if (!ahead.containsKey(resource)
          && ahead.size() < mostAhead
          && hasCallsToDownloadAhead(calls)) {
        limit
            .takeIfFree()
            .ifPresent(place -> ahead.put(resource, new Download(resource, place).start()));
      }
    }
  }

  static boolean hasCallsToDownloadAhead(ApiCalls calls) {
    return calls.shared().usage().callsLeft() >= CALLS_TO_DOWNLOAD_AHEAD;
  }

  private Reply fetch(String resource, boolean toFile) {
    return calls.once(
        session -> {
          Reply reply = rest.open(session, "GET", resource, null, "text/csv");
          if (!toFile) {
            return reply;
          }
          try (reply) {
            return reply.savedToFile(onProgress);
          }
        });
  }

  @Override
  public void close() {
    downloadAhead(Stream.empty());
  }

  /** A page that is fetched before its turn, in a place that was free. */
  private final class Download {
    private final CompletableFuture<Reply> reply = new CompletableFuture<>();
    private final Thread thread;

    Download(String resource, Place place) {
      thread = Threads.daemon("download-" + object, () -> run(resource, place));
    }

    Download start() {
      thread.start();
      return this;
    }

    private void run(String resource, Place place) {
      try {
        Reply saved = place.useFor(() -> fetch(resource, true));
        if (!reply.complete(saved)) {
          discard(saved);
        }
      } catch (RuntimeException | Error e) {
        reply.completeExceptionally(e);
      }
    }

    void cancel() {
      if (reply.cancel(false)) {
        thread.interrupt();
      } else if (!reply.isCompletedExceptionally()) {
        discard(reply.join());
      }
    }

    private static void discard(Reply unread) {
      try {
        unread.close();
      } catch (IOException e) {
        LOG.debug("A page that is no longer needed could not be closed", e);
      }
    }
  }
}
