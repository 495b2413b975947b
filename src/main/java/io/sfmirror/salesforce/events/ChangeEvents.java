package io.sfmirror.salesforce.events;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.config.EventsConfig;
import io.sfmirror.config.OrgUrls;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.ChangeNotice;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.auth.OrgSession;
import io.sfmirror.salesforce.auth.SharedLogin;
import io.sfmirror.salesforce.events.StreamFailure.Kind;
import io.sfmirror.salesforce.http.Http;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.threads.Threads;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One org's change events. It only ever reads, and is safe to share between threads. */
public final class ChangeEvents {
  // Of the wait before a reconnect. With the default retryDelay it grows to about a minute.
  private static final int MOST_DOUBLINGS = 6;
  private static final String MEMBERS = "SELECT SelectedEntity FROM PlatformEventChannelMember";

  /** Hears from one object's stream, on the stream's thread. None of its methods may block. */
  public interface Listener {
    /** The stream is open. */
    void listening();

    /** {@code events} can be fewer than the notices, or more. */
    void received(int events, List<ChangeNotice> notices);

    /** There may be changes that no notice will name. {@code why} is a clause for the log. */
    void needsPoll(String why);

    /** The stream has ended or could not be opened, and is tried again. */
    void reconnecting(String why);
  }

  /** The org's daily deliveries, and how many of them are left for other subscribers. */
  public record Deliveries(long max, long remaining, long reserved) {
    public boolean isEnoughToListen() {
      return remaining - reserved >= DeliveryAllowance.FULL_REQUEST;
    }
  }

  private final ApiCalls calls;
  private final SharedLogin login;
  private final EventsConfig config;
  private final DeliveryAllowance allowance;
  // A session that was renewed for the Pub/Sub API, until that has accepted it.
  private @Nullable OrgSession unproven;

  public ChangeEvents(ApiCalls calls, EventsConfig config, Supplier<Instant> orgClock) {
    this.calls = calls;
    this.login = calls.link().login();
    this.config = config;
    this.allowance =
        new DeliveryAllowance(config.reserve().amount() > 0, this::deliveries, orgClock);
  }

  /** AccountChangeEvent for Account, and Item__ChangeEvent for Item__c. */
  public static String eventName(String object) {
    return object.replaceFirst("__c$", "__") + "ChangeEvent";
  }

  /**
   * Listens on this thread, and reconnects after transient faults. It ends only by throwing: a
   * failure that lasts, or a cancellation once the thread is interrupted.
   */
  public void listen(String object, String orgId, Listener listener) {
    Subscription subscription =
        new Subscription(allowance, config.timeout(), listener, this::sessionWorks);
    while (true) {
      try {
        connected(object, orgId, subscription::receive);
      } catch (Failure e) {
        int failuresInARow = subscription.ended(e);
        if (!e.isTransient()) {
          throw e;
        }
        listener.reconnecting(e.getMessage());
        Threads.sleep(
            calls
                .link()
                .retries()
                .delay()
                .multipliedBy(1L << Math.min(failuresInARow - 1, MOST_DOUBLINGS)));
      }
    }
  }

  /** Throws unless the user could subscribe to the object's events. It spends no delivery. */
  public void requireSubscribable(String object, String orgId) {
    connected(object, orgId, PubSubConnection::checkTopic);
  }

  /**
   * Does the work on a new connection. An ended session is renewed, and is then a transient fault.
   */
  private void connected(String object, String orgId, Consumer<PubSubConnection> work) {
    OrgSession session = login.current();
    requireUsable(session);
    try (PubSubConnection connection =
        new PubSubConnection(
            config.url(),
            calls.link().http().proxy(),
            session,
            orgId,
            "/data/" + eventName(object))) {
      work.accept(connection);
    } catch (StreamFailure e) {
      throw e.kind() == Kind.SESSION && renew(session)
          ? new StreamFailure(Kind.CONNECTION, "The session had ended, and was renewed.", "")
          : e;
    }
  }

  private void requireUsable(OrgSession session) {
    if (session.hasJwtToken()) {
      throw new StreamFailure(
          Kind.REFUSED,
          "The Pub/Sub API does not take access tokens in JWT format.",
          "In the app's settings, turn off JWT-based access tokens.");
    }
    if (OrgUrls.isLoopback(session.instance()) && !OrgUrls.isLoopback(config.url())) {
      throw new StreamFailure(
          Kind.REFUSED,
          "The org is on this machine, so its token is not sent to " + config.url().getHost() + ".",
          "Set salesforce.eventsUrl to the address that 'sfmirror simulate --changes' prints.");
    }
  }

  /**
   * False if the session is new already. Logging in again and again would end the polls' session
   * too.
   */
  private synchronized boolean renew(OrgSession refused) {
    if (refused.equals(unproven)) {
      return false;
    }
    login.renew(refused);
    unproven = login.current();
    return true;
  }

  private synchronized void sessionWorks() {
    unproven = null;
  }

  /** Throws if the org does not say. It costs an API call. */
  public Deliveries deliveries() {
    JsonNode daily =
        unlessRefused("Reading the org's limits", "limits")
            .map(limits -> limits.path("DailyDeliveredPlatformEvents"))
            .filter(found -> found.has("Max") && found.has("Remaining"))
            .orElseThrow(
                () ->
                    new StreamFailure(
                        Kind.REFUSED,
                        "The org does not say how many of its daily deliveries of events are left,"
                            + " so the reserve cannot be kept.",
                        "Grant the user View Setup and Configuration, or set"
                            + " salesforce.eventsReserve to 0."));
    long max = daily.path("Max").asLong();
    return new Deliveries(max, daily.path("Remaining").asLong(), config.reserve().calls(max));
  }

  /**
   * The {@link #eventName}s of the objects that have Change Data Capture on, if the org will tell.
   */
  public Optional<Set<String>> captured() {
    return unlessRefused(
            "Reading the Change Data Capture settings", "tooling/query?q=" + Http.encode(MEMBERS))
        .map(
            reply -> {
              Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
              names.addAll(reply.path("records").findValuesAsText("SelectedEntity"));
              return names;
            });
  }

  private Optional<JsonNode> unlessRefused(String what, String resource) {
    try {
      return Optional.of(new RestApi(calls).json(what, "GET", resource, null));
    } catch (SalesforceFailure e) {
      if (!e.isRefusal()) {
        throw e;
      }
      return Optional.empty();
    }
  }
}
