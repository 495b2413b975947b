package io.sfmirror.events.pubsub;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.config.ApiReserve;
import io.sfmirror.events.pubsub.StreamFailure.Kind;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.http.Http;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * What the REST API says of an org's change events: which objects have them, and the deliveries
 * left.
 */
public final class EventSetup {
  private static final String MEMBERS = "SELECT SelectedEntity FROM PlatformEventChannelMember";

  /** The org's daily deliveries, and how many of them are left for other subscribers. */
  public record Deliveries(long max, long remaining, long reserved) {
    /** Each stream keeps a full request open. */
    public boolean isEnoughFor(int streams) {
      return remaining - reserved >= (long) Math.max(1, streams) * DeliveryAllowance.FULL_REQUEST;
    }
  }

  private final RestApi rest;
  private final ApiReserve reserve;

  EventSetup(ApiCalls calls, ApiReserve reserve) {
    this.rest = new RestApi(calls);
    this.reserve = reserve;
  }

  /** Throws if the org does not say. It costs an API call. */
  public Deliveries deliveries() {
    JsonNode daily =
        rest.getUnlessRefused("Reading the org's limits", "limits")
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
    return new Deliveries(max, daily.path("Remaining").asLong(), reserve.calls(max));
  }

  /**
   * The {@link ChangeEvents#eventName}s of the objects that have Change Data Capture on, if the org
   * will tell.
   */
  public Optional<Set<String>> captured() {
    return rest.getUnlessRefused(
            "Reading the Change Data Capture settings", "tooling/query?q=" + Http.encode(MEMBERS))
        .map(
            reply -> {
              Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
              names.addAll(reply.path("records").findValuesAsText("SelectedEntity"));
              return names;
            });
  }
}
