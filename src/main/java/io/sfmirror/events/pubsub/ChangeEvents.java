package io.sfmirror.events.pubsub;

import io.sfmirror.config.OrgUrls;
import io.sfmirror.events.pubsub.StreamFailure.Kind;
import io.sfmirror.failure.BackOff;
import io.sfmirror.failure.Failure;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.auth.OrgSession;
import io.sfmirror.salesforce.auth.SharedLogin;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One org's change events. It only ever reads, and is safe to share between threads. */
public final class ChangeEvents {
  // The longest wait before a reconnect, as a multiple of retryDelay: about a minute by default.
  private static final int LONGEST_WAIT_IN_DELAYS = 64;

  /** Hears from one object's stream, on the stream's thread. None of its methods may block. */
  public interface Listener {
    /** The stream is open. */
    void listening();

    /** There is a notice for each record that the events name; one event may name many, or none. */
    void received(int events, List<ChangeNotice> notices);

    /** There may be changes that no notice will name. {@code why} is a clause for the log. */
    void needsPoll(String why);

    /** The stream has ended or could not be opened, and is tried again. */
    void reconnecting(String why);
  }

  private final ApiCalls calls;
  private final SharedLogin login;
  private final PubSubConfig config;
  private final EventSetup setup;
  private final DeliveryAllowance allowance;
  // A session that was renewed for the Pub/Sub API. Null again once that API has accepted it.
  private @Nullable OrgSession renewedButNotAccepted;

  /** {@code orgClock} tells Salesforce's time without a call. */
  public ChangeEvents(ApiCalls calls, PubSubConfig config, Supplier<Instant> orgClock) {
    this.calls = calls;
    this.login = calls.shared().login();
    this.config = config;
    this.setup = new EventSetup(calls, config.reserve());
    this.allowance =
        new DeliveryAllowance(config.reserve().amount() > 0, setup::deliveries, orgClock);
  }

  public EventSetup setup() {
    return setup;
  }

  /** AccountChangeEvent for Account, and Item__ChangeEvent for Item__c. */
  public static String eventName(String object) {
    return object.replaceFirst("__c$", "__") + "ChangeEvent";
  }

  /**
   * Listens on this thread, and reconnects after transient faults. It ends only by throwing: a
   * failure that is not transient, or a cancellation once the thread is interrupted.
   */
  public void listen(String object, String orgId, Listener listener) {
    Subscription subscription =
        new Subscription(allowance, config.timeout(), listener, this::sessionWorks);
    Duration delay = calls.shared().retries().delay();
    BackOff backOff = new BackOff(delay, delay.multipliedBy(LONGEST_WAIT_IN_DELAYS));
    while (true) {
      try {
        connected(object, orgId, subscription::receive);
      } catch (Failure e) {
        int failuresInARow = subscription.ended(e);
        if (!e.isTransient()) {
          throw e;
        }
        listener.reconnecting(e.getMessage());
        Threads.sleep(backOff.after(failuresInARow));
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
            calls.shared().http().proxy(),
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
   * False if the refused session is itself the result of a renewal. Renewing it in a loop would
   * reach the limit on renewals, and so fail the polls too.
   */
  private synchronized boolean renew(OrgSession refused) {
    if (refused.equals(renewedButNotAccepted)) {
      return false;
    }
    login.renew(refused);
    renewedButNotAccepted = login.current();
    return true;
  }

  private synchronized void sessionWorks() {
    login.noteSuccess();
    renewedButNotAccepted = null;
  }
}
