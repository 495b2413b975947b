package io.sfmirror.support;

import static org.assertj.core.api.Assertions.assertThat;

import eventbus.v1.FetchRequest;
import io.sfmirror.simulator.FaultyPubSubApi;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.threads.Threads;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** {@code sfmirror run} on a thread of its own, following the change events of a scenario's org. */
public final class Following implements AutoCloseable {
  public final FaultyPubSubApi pubSub;

  private final Scenario s;
  private final BlockingQueue<FetchRequest> subscriptions = new LinkedBlockingQueue<>();
  // It keeps a database file open, which the test's queries and the command would otherwise open
  // and close under each other.
  private final Connection keptOpen;
  private Thread thread;
  private CompletableFuture<Result> result;

  /** Serves the Pub/Sub API, and has every object of the config read its events without a pause. */
  public Following(Scenario s) throws IOException, SQLException {
    this.s = s;
    pubSub = s.simulator.serveEvents(0);
    pubSub.onSubscribe(subscriptions::add);
    keptOpen = s.db.connect();
    s.salesforce.put("eventsUrl", pubSub.url());
    s.defaults.put("events", "true");
    s.defaults.put("eventInterval", "1ms");
  }

  /** Returns at once. */
  public void start(String... options) {
    String[] arguments =
        s.withConfig(
            Stream.concat(Stream.of("run", "--create-missing", "--verbose"), Stream.of(options))
                .toArray(String[]::new));
    CompletableFuture<Result> ended = new CompletableFuture<>();
    result = ended;
    subscriptions.clear();
    s.log.skip();
    thread = Threads.daemon("run", () -> ended.complete(s.runWith(arguments)));
    thread.start();
  }

  /**
   * Starts with no timed poll to come, and returns once the stream is open and the poll that
   * follows that has ended. The scenario's requests are counted from here.
   */
  public void listen(String... options) {
    start(Stream.concat(Stream.of("--every", "1h"), Stream.of(options)).toArray(String[]::new));
    awaitPoll();
    awaitStream();
    awaitPoll();
    s.log.skip();
    s.requests.clear();
  }

  /**
   * Waits for the next subscription, and returns its first request. The org's clock then moves on
   * to the keepalive, so that the client need not wait to learn that it is listening.
   */
  public FetchRequest awaitStream() {
    FetchRequest first = awaitSubscription();
    s.org.advance(Duration.ofSeconds(270));
    s.log.await("A keepalive has come|more of its events");
    return first;
  }

  public FetchRequest awaitSubscription() {
    try {
      FetchRequest first = subscriptions.poll(1, TimeUnit.MINUTES);
      assertThat(first).as("a subscription, in %s", String.join("\n", s.log.lines())).isNotNull();
      return first;
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** Those that no test has waited for. */
  public List<FetchRequest> otherSubscriptions() {
    return List.copyOf(subscriptions);
  }

  public String awaitPoll() {
    return s.log.await("Synced \\d+ of");
  }

  /** The log's line about the next read for events. */
  public String awaitRead() {
    return s.log.await(": events named");
  }

  public void awaitMirrored(OrgObject object) {
    s.log.awaitThat(() -> s.assertMirrored(object));
  }

  /** As Ctrl-C does. */
  public Result stop() {
    thread.interrupt();
    thread = null;
    return result.orTimeout(1, TimeUnit.MINUTES).join().exits(Exit.OK);
  }

  @Override
  public void close() throws SQLException {
    try (keptOpen;
        pubSub) {
      if (thread != null) {
        stop();
      }
    }
  }
}
