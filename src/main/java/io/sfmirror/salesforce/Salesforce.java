package io.sfmirror.salesforce;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.SalesforceConfig;
import io.sfmirror.describe.Caller;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.failure.Retries;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.ApiUsage;
import io.sfmirror.salesforce.api.ApiVersion;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.auth.Authenticator;
import io.sfmirror.salesforce.auth.OrgSession;
import io.sfmirror.salesforce.auth.SharedLogin;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.extract.OpenTransactions;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.salesforce.extract.Prober;
import io.sfmirror.salesforce.http.Http;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.secret.Secrets;
import io.sfmirror.threads.Workers;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection to one org. It logs in on first use, and is safe to share between threads. */
public final class Salesforce {
  public static final int DESCRIBES_PER_CALL = 100;
  private static final int MOST_DESCRIBE_FAULTS = 3;

  private final SalesforceConfig config;
  private final Retries retries;
  private final ApiUsage usage;
  private final Supplier<ApiCalls.Shared> shared;
  // Null until the first call, as setting up HTTP takes time.
  private @Nullable ApiCalls calls;
  // Null until this run has asked.
  private volatile @Nullable Boolean seesEncryptedData;

  public Salesforce(
      SalesforceConfig config, Retries retries, Secrets secrets, Map<String, String> environment) {
    this.config = config;
    this.retries = retries;
    this.usage = new ApiUsage(config.apiReserve());
    this.shared = () -> connect(secrets, environment);
  }

  private Salesforce(
      SalesforceConfig config, Retries retries, ApiUsage usage, Supplier<ApiCalls.Shared> shared) {
    this.config = config;
    this.retries = retries;
    this.usage = usage;
    this.shared = shared;
  }

  /** The same session and reserve, with a count of calls of its own. */
  public Salesforce withOwnCallCount() {
    return new Salesforce(config, retries, usage, () -> calls().shared());
  }

  public synchronized ApiCalls calls() {
    if (calls == null) {
      calls = new ApiCalls(shared.get(), null);
    }
    return calls;
  }

  private ApiCalls.Shared connect(Secrets secrets, Map<String, String> environment) {
    ApiVersion version = new ApiVersion(config.apiVersion());
    Http http = new Http(config.readTimeout(), config.connections(), environment);
    Authenticator authenticator =
        new Authenticator(config, http, secrets, environment, version::accepts);
    SharedLogin login =
        new SharedLogin(
            ended -> ApiCalls.retrying(retries, "Logging in", () -> authenticator.login(ended)));
    return new ApiCalls.Shared(http, login, usage, retries, version);
  }

  /** Forgets the last run's failed login and API figures. The session is kept. */
  public void beginRun() {
    calls().shared().login().beginRun();
    usage.beginRun();
    seesEncryptedData = null;
  }

  /** All calls so far. */
  public synchronized long apiCalls() {
    return calls == null ? 0 : calls.count();
  }

  public ApiUsage usage() {
    return usage;
  }

  public Instant now() {
    return new SoapApi(calls()).now();
  }

  public Caller caller() {
    OrgSession session = calls().shared().login().current();
    return session.orgId() != null
        ? new Caller(
            session.orgId(), requireNonNullElse(session.user(), ""), calls().shared().version())
        : new SoapApi(calls()).caller();
  }

  /** False if the session is known to belong to another org. It costs no call. */
  public boolean mayBeOrg(String orgId) {
    String current = calls().shared().login().current().orgId();
    return current == null || Ids.same(current, orgId);
  }

  /** The zone by which formulas tell what day it is. */
  public ZoneId userZone() {
    return new SoapApi(calls()).userZone();
  }

  public List<ObjectSummary> objects() {
    return new SoapApi(calls()).describeGlobal();
  }

  /**
   * Describes by name. An object that Salesforce will not describe goes to {@code refused}, which
   * several threads may call at once.
   */
  public Map<String, ObjectDescription> describe(
      List<String> names, BiConsumer<String, Failure> refused) {
    Map<String, ObjectDescription> found =
        new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);
    AtomicInteger faults = new AtomicInteger();
    BiConsumer<String, Failure> unlessAnOutage =
        (name, why) -> {
          // More than a few transient faults mean an outage, where asking object by object would
          // only waste calls.
          if (why.isTransient() && faults.incrementAndGet() > MOST_DESCRIBE_FAULTS) {
            throw why;
          }
          refused.accept(name, why);
        };
    Workers.forEachBatch(
        "describe",
        config.connections(),
        Batches.of(names, DESCRIBES_PER_CALL),
        batch -> describe(calls(), batch, /* failedBefore= */ false, found, unlessAnOutage));
    return found;
  }

  private void describe(
      ApiCalls through,
      List<String> names,
      boolean failedBefore,
      Map<String, ObjectDescription> found,
      BiConsumer<String, Failure> refused) {
    try {
      new SoapApi(through).describe(names).forEach(object -> found.put(object.name(), object));
    } catch (SalesforceFailure e) {
      if (!e.mayConcernOneObject()) {
        throw e;
      }
      String name = names.get(0);
      if (names.size() == 1 && !e.mayMeanObjectIsUnreadable()) {
        refused.accept(name, e);
        return;
      }
      if (names.size() == 1 && failedBefore) {
        refused.accept(
            name, new NotReplicable(name, "it has no describe (" + e.getMessage() + ")"));
        return;
      }
      // One bad object fails the whole call, so the list is halved to find it. A transient fault
      // has been retried already, and is not retried for each half.
      Retries forHalves = new Retries(e.isTransient() ? 0 : retries.times(), retries.delay());
      ApiCalls once = new ApiCalls(through.shared().with(forHalves), calls());
      for (List<String> half : Batches.of(names, (names.size() + 1) / 2)) {
        describe(once, half, true, found, refused);
      }
    }
  }

  public void probe(List<Probe> probes, Instant now) {
    new Prober(calls(), now).answer(probes);
  }

  /**
   * The time before which every transaction of the org has ended, or null if Salesforce does not
   * say. Transactions that began before {@code since} are known to have ended.
   *
   * @param objects those that can be asked: all that have a delete log
   */
  public @Nullable Instant latestDateCovered(List<String> objects, Instant since, Instant now) {
    return new OpenTransactions(new SoapApi(calls()), now).latestDateCovered(objects, since);
  }

  /** A reader for one object, which also counts its own calls. */
  public Extractor extractor(ObjectSettings settings, Instant now, Consumer<String> warnings) {
    return new Extractor(
        new ApiCalls(calls().shared(), calls()), settings, now, this::seesEncryptedData, warnings);
  }

  /** False if the org does not say, so that masked values are never taken for real ones. */
  private boolean seesEncryptedData() {
    Boolean known = seesEncryptedData;
    if (known == null) {
      known = hasPermission("ViewEncryptedData").orElse(false);
      seesEncryptedData = known;
    }
    return known;
  }

  /** Cached, approximate row counts; empty if the user may not see them. */
  public Map<String, Long> recordCounts() {
    Map<String, Long> counts = new HashMap<>();
    Optional<JsonNode> reply =
        new RestApi(calls()).getUnlessRefused("Counting rows", "limits/recordCount");
    for (JsonNode entry : reply.orElse(MissingNode.getInstance()).path("sObjects")) {
      counts.put(entry.path("name").asText(), entry.path("count").asLong());
    }
    return counts;
  }

  /** Whether the user has a permission, such as ViewAllData, if the org will tell. */
  public Optional<Boolean> hasPermission(String permission) {
    List<Boolean> answers = new ArrayList<>();
    String field = "Permissions" + permission;
    SalesforceFailure.unlessRefused(
        () ->
            new SoapApi(calls())
                .queryAll(
                    "Reading permissions",
                    "SELECT " + field + " FROM UserPermissionAccess",
                    List.of(field),
                    values -> answers.add("true".equals(values[0]))));
    return answers.stream().findFirst();
  }
}
