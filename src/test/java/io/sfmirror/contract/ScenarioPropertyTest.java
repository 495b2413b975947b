package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.ChangeEvent;
import io.sfmirror.simulator.ControlledEventBus;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Refusal;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Following;
import io.sfmirror.support.PausePoint;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.support.TestDatabases;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random scenarios, from fixed seeds. The org changes, syncs fail, overlap, start late or run out
 * of API calls, and change events go astray. Whatever happened, a plain sync then leaves the table
 * as {@link Promises} says, and after every sync its versions are as {@link SeenStates} says.
 */
class ScenarioPropertyTest {
  private static final List<String> STRATEGIES =
      List.of("target-max", "stored", "last-run", "window");
  private static final List<String> MODES = List.of("remove", "flag", "ignore");
  private static final int PAIRS = STRATEGIES.size() * MODES.size();
  private static final int SEEDS_IN_A_PLAIN_RUN = 3;
  private static final int SEEDS_ON_OTHER_DATABASES = 2;
  private static final int SEEDS_ON_TRINO = 3;
  private static final int MOST_CHANGES_BETWEEN_RUNS = 12;
  private static final int ROUNDS_OF_EVENTS = 3;
  private static final int MOST_TRIES = 20;
  // Each run needs up to eight of them before it reads a row.
  private static final int FEW_CALLS_A_RUN = 18;
  private static final int MOST_RUNS_WITH_FEW_CALLS = 25;
  private static final Pattern GAP_ADVICE = Pattern.compile("sync --since ([\\dT:-]+Z)");

  /** Each of these happens in every scenario, except on Trino. */
  private enum Trouble {
    INTERRUPTED,
    UPKEEP_INTERRUPTED,
    OVERTAKEN_BEFORE_THE_LOCK,
    OVERLAPPED_UNDER_THE_LOCK,
    LATE_SINCE,
    LATE_COMMIT,
    UNRELIABLE_EVENTS,
    FEW_CALLS
  }

  /**
   * The seed also picks the settings. The divisors share no factor, so any twelve seeds in a row
   * have every pair of strategy and mode, and the other settings vary across them.
   */
  record Settings(int seed, String strategy, String deletes, boolean filtered, boolean direct) {
    Settings(int seed) {
      this(seed, STRATEGIES.get(seed % 4), MODES.get(seed % 3), seed % 5 < 2, seed % 7 < 3);
    }
  }

  @TempDir private Path folder;
  private Scenario s;
  private Settings settings;
  private boolean isOnTrino;
  private boolean isOnBabelfish;
  private Random random;
  private RandomChanges changes;
  private Promises promises;
  private SeenStates seenStates;
  // Where a fixed window has left gaps, the times from which a user would have to read.
  private final List<Instant> gaps = new ArrayList<>();

  /**
   * Every pair on the first database, and the next few seeds on each other one. A plain run has
   * every delete mode, on one database. With -Dsfmirror.seeds=100, seeds 0 to 99 on all.
   */
  static Stream<Arguments> seeds() {
    Integer asked = Integer.getInteger("sfmirror.seeds");
    List<Trouble> troubles = List.of(Trouble.values());
    int onTheFirst = TestDatabases.runsEverything() ? PAIRS : SEEDS_IN_A_PLAIN_RUN;
    List<Arguments> all = new ArrayList<>();
    for (TestDatabase database : TestDatabases.oneOrAll()) {
      if (asked != null || !database.is(Kind.TRINO)) {
        int first = asked != null ? 0 : all.size();
        int count = asked != null ? asked : all.isEmpty() ? onTheFirst : SEEDS_ON_OTHER_DATABASES;
        IntStream.range(first, first + count)
            .forEach(seed -> all.add(Arguments.of(database, new Settings(seed), troubles)));
      }
    }
    if (asked == null) {
      TestDatabases.trinoIfAny().forEach(trino -> all.addAll(seedsOn(trino)));
    }
    return all.stream();
  }

  /** A whole scenario takes Trino many minutes, so its seeds share the troubles among them. */
  private static List<Arguments> seedsOn(TestDatabase trino) {
    return IntStream.range(0, SEEDS_ON_TRINO)
        .mapToObj(
            seed ->
                Arguments.of(
                    trino,
                    new Settings(seed),
                    Stream.of(Trouble.values())
                        .filter(trouble -> trouble.ordinal() % SEEDS_ON_TRINO == seed)
                        .toList()))
        .toList();
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("seeds")
  void aPlainSyncCatchesUpAfterAnyScenario(
      TestDatabase database, Settings chosen, List<Trouble> planned) throws IOException {
    try (Scenario scenario = new Scenario(database, folder)) {
      s = scenario;
      settings = chosen;
      isOnBabelfish = database.isBabelfish();
      isOnTrino = database.is(Kind.TRINO);
      setUp();
      List<Trouble> troubles = new ArrayList<>(planned);
      Collections.shuffle(troubles, random);
      // Only the first run can be a first load, and only a large one can be left half done.
      if (settings.direct) {
        troubles.add(0, Trouble.INTERRUPTED);
      }
      for (Trouble trouble : troubles) {
        assertThat(IntStream.range(0, MOST_TRIES).anyMatch(i -> happens(trouble)))
            .as("%s really happened", trouble)
            .isTrue();
        // At times the next trouble follows with no plain sync in between.
        if (random.nextInt(3) > 0) {
          changeTheOrg();
          catchUp();
        }
      }
      changeTheOrg();
      catchUp();
    }
  }

  private void setUp() {
    // Random's first numbers are alike for seeds that are close.
    random = new Random(settings.seed * 0x9E3779B97F4A7C15L);
    OrgObject accounts = s.accounts("Amount:int");
    changes = new RandomChanges(s.org, accounts, random);
    promises =
        new Promises(
            s,
            accounts,
            settings.deletes,
            row -> !settings.filtered || Integer.parseInt(row.get("Amount")) > 2);
    seenStates = new SeenStates(s, changes);
    s.defaults.put("history", "true");
    s.defaults.put("watermark", settings.strategy);
    s.defaults.put("deletes", settings.deletes);
    // A reconcile would mend whatever a run had lost.
    s.defaults.put("reconcile", "off");
    // So would a refresh. It is still needed after a pause that the delete log does not span.
    s.defaults.put("formulaRefresh", "14d");
    // The admin hides fields at will. GreenMeansRightTest covers what that does to the checks.
    s.defaults.put("accept", "stale-column");
    s.top.put("retries", "0");
    if (settings.strategy.equals("window")) {
      s.defaults.put("window", "100m");
      // Its first run reads no more than any other, and has no earlier one to warn of a gap to.
      gaps.add(Scenario.START);
    }
    if (settings.filtered) {
      s.account("where: Amount > 2");
    }
    if (settings.direct) {
      // With 1, the first load is split into two Bulk jobs.
      s.defaults.put("largeExtract", settings.seed % 2 == 0 ? "8" : "1");
      // DuckDB commits only every few hundred thousand rows.
      s.overrideDialect("commit.rows=1");
    }
    s.org.limitPages(4);
    s.defaults.put("upkeepRows", "5");
    IntStream.range(0, 12).forEach(i -> changes.insertWanted());
    s.init();
  }

  private void changeTheOrg() {
    IntStream.range(0, random.nextInt(MOST_CHANGES_BETWEEN_RUNS + 1)).forEach(i -> changes.any());
  }

  /** False if chance took the sting out of it, as when a run ends before its outage begins. */
  private boolean happens(Trouble trouble) {
    changeTheOrg();
    return switch (trouble) {
      case INTERRUPTED -> interrupt();
      case UPKEEP_INTERRUPTED -> interruptUpkeep();
      case OVERTAKEN_BEFORE_THE_LOCK -> overtake();
      case OVERLAPPED_UNDER_THE_LOCK -> overlap();
      case LATE_SINCE -> startLate();
      case LATE_COMMIT -> commitLate();
      case UNRELIABLE_EVENTS -> followEvents();
      case FEW_CALLS -> catchUpWithFewCalls();
    };
  }

  /** Rows change under the run, and Salesforce goes down after a few pages of them. */
  private boolean interrupt() {
    changes.insertWanted();
    String content = "SELECT [id], [name], [_synced_at] FROM {sf_account} ORDER BY [id]";
    List<List<String>> before = s.db.rows(content);
    AtomicInteger pagesLeft = new AtomicInteger(random.nextInt(3));
    s.on(
        request -> request.operation().matches("queryAll|queryMore|bulk.results"),
        (request, normal) -> {
          changes.changeRow();
          return pagesLeft.getAndDecrement() > 0
              ? normal.get()
              : new Refusal("SERVER_UNAVAILABLE", "Down").replyTo(request);
        });
    Result result = sync();
    s.endFault();
    if (result.code() == Exit.OK) {
      return false;
    }
    result.exits(Exit.PARTIAL);
    if (!result.err().contains("error: ")) {
      // At most the reads for the parents were hit, which the next run has to make up for.
      return false;
    }
    // Only a large first load, and a run that has got to its upkeep, keep a part of their work.
    // Both say so.
    if (result.owed().isEmpty() && (!settings.direct || result.number("inserted") == 0)) {
      assertThat(s.db.rows(content)).isEqualTo(before);
    }
    return result.text("error").contains("Down");
  }

  /**
   * A back-fill, at times with a reconcile, meets the API reserve after a few ranges. Rows change
   * under it. The run's own changes must be in all the same.
   */
  private boolean interruptUpkeep() {
    changes.addField();
    String inserted = changes.insertWanted();
    AtomicInteger rangesLeft = new AtomicInteger(1 + random.nextInt(2));
    s.hook(
        (request, normal) -> {
          // Only upkeep asks for the new field without the name.
          if (!request.soql().contains("Added") || request.soql().contains("Name")) {
            return normal.get();
          }
          changes.changeRowOtherThan(inserted);
          return rangesLeft.getAndDecrement() > 0
              ? normal.get()
              : new Refusal("REQUEST_LIMIT_EXCEEDED", "TotalRequests Limit exceeded.")
                  .replyTo(request);
        });
    Result result = random.nextBoolean() ? sync("--reconcile") : sync();
    s.endFault();
    assertThat(s.db.ids("sf_account")).contains(inserted);
    assertThat(result.code()).isIn(codeOfSuccess(result), Exit.POSTPONED);
    return result.first().path("upkeep").path("rowsDone").asLong() > 0;
  }

  /**
   * A run has asked what has changed. Before it takes the lock, more changes and a second run goes
   * from start to end. The first, with its outdated answers, must undo nothing.
   */
  private boolean overtake() {
    AtomicReference<Result> second = new AtomicReference<>();
    Runnable overtaking =
        () -> {
          changes.changeRow();
          changes.passTime();
          changes.changeRow();
          changes.insertWanted();
          second.set(succeeds(sync()));
        };
    if (isOnTrino || isOnBabelfish) {
      // The second run takes so long there that the first would stop waiting for its answers. It
      // needs a change, as an idle run takes no lease.
      changes.insertWanted();
      s.whenLogged("SQL: (update \\S*sfmirror_leases|.*sp_getapplock)", overtaking);
    } else {
      s.on(
          first("composite"),
          (request, normal) -> {
            Response outdated = normal.get();
            overtaking.run();
            return outdated;
          });
    }
    succeeds(sync("--verbose"));
    s.endFault();
    assertKeptItsPromise(second.get());
    return second.get().number("inserted") > 0;
  }

  /** A second run finds the lock taken. It must step back, and do the first no harm. */
  private boolean overlap() {
    // An idle object would take its lock without a pause point.
    changes.insertWanted();
    AtomicReference<Result> second = new AtomicReference<>();
    s.whenAt(PausePoint.LOCK_TAKEN, () -> second.set(sync()));
    Result first = succeeds(sync("--verbose"));
    assertKeptItsPromise(first);
    second.get().exits(second.get().problems().isEmpty() ? Exit.POSTPONED : Exit.PARTIAL);
    return second.get().text("status").equals("postponed");
  }

  /** --since skips a row, which the next plain sync must bring all the same. */
  private boolean startLate() {
    String skipped = changes.insertWanted();
    s.passMinutes(30);
    Instant since = s.org.now();
    changes.insertWanted();
    changes.changeRow();
    assertThat(succeeds(sync("--since", since.toString())).text("windowStart"))
        .isEqualTo(since.toString());
    promises.assertHasChangesSince(since);
    // A gap in the delete log has all Ids compared, which brings it at once.
    return !s.db.ids("sf_account").contains(skipped);
  }

  /** A row is stamped well before a sync, and commits only after it. */
  private boolean commitLate() {
    Org.Transaction slow = s.org.begin();
    s.passHours(1);
    changes.insertWanted();
    assertKeptItsPromise(succeeds(sync()));
    slow.commit(changes::insertWanted);
    return true;
  }

  /** While {@code run} follows the org, events are lost, come twice, and come out of order. */
  private boolean followEvents() {
    ControlledEventBus bus = s.org.events();
    bus.capture("Account");
    try (Following run = new Following(s)) {
      run.listen();
      List<ChangeEvent> events = new ArrayList<>();
      for (int round = 0; round < ROUNDS_OF_EVENTS; round++) {
        events.addAll(
            bus.withhold(
                () -> {
                  changes.insertWanted();
                  changeTheOrg();
                }));
        Collections.shuffle(events, random);
        events.remove(0);
        // They stay in the list, so the next round may repeat them after newer changes.
        events.forEach(
            event -> IntStream.range(0, random.nextInt(3)).forEach(i -> bus.publish(event)));
        String last = changes.insertWanted();
        s.log.awaitThat(() -> assertThat(s.db.ids("sf_account")).contains(last));
      }
    } catch (IOException | SQLException e) {
      throw new AssertionError(e);
    }
    s.defaults.remove("events");
    s.log.lines(" warning ").forEach(this::noteGap);
    promises.assertDeletesFollowTheMode();
    seenStates.checkAfterRun();
    return !s.log.lines(": events named").isEmpty();
  }

  /** There is more to read than a run has calls for. Every run must leave less to do. */
  private boolean catchUpWithFewCalls() {
    IntStream.range(0, 3 * FEW_CALLS_A_RUN).forEach(i -> changes.insertWanted());
    Set<String> statesSeen = new HashSet<>();
    Result result;
    do {
      assertThat(statesSeen.size())
          .as("runs that have not finished the work")
          .isLessThan(MOST_RUNS_WITH_FEW_CALLS);
      // An open transaction, like the look-back, has every run read the same rows again.
      changes.commitIfOpen();
      s.passMinutes(11);
      s.leaveApiCalls(FEW_CALLS_A_RUN);
      result = sync();
      assertThat(result.code())
          .as("exit code of %s", result)
          .isIn(codeOfSuccess(result), Exit.POSTPONED);
      assertThat(statesSeen.add(progress()) || !isPostponed(result))
          .as("progress in %s", result)
          .isTrue();
      if (statesSeen.size() == 1) {
        changes.changeRow();
      }
    } while (isPostponed(result));
    s.leaveApiCalls(1_000_000);
    return statesSeen.size() > 1;
  }

  private static boolean isPostponed(Result result) {
    return result.code() == Exit.POSTPONED || result.text("status").equals("postponed");
  }

  /** The rows, and how far the reads have come. The times of the run itself are left out. */
  private String progress() {
    return s.db.rows("SELECT [id], [_synced_at] FROM {sf_account} ORDER BY [id]")
        + s.db
            .value("SELECT [state] FROM {sfmirror_checkpoints}")
            .replaceAll(
                "\"(runStart|syncedAt|localStart|committedAt|seenUntil|deletesFrom|settled)\":\"[^\"]*\"",
                "");
  }

  /** The gaps of a fixed window are the only problem that a run may leave. */
  private static Result succeeds(Result result) {
    assertThat(result.err()).doesNotContain("error: ");
    return result.exits(codeOfSuccess(result));
  }

  private static int codeOfSuccess(Result result) {
    return result.problems().equals(List.of("window-gap")) ? Exit.PARTIAL : Exit.OK;
  }

  private void noteGap(String problems) {
    Matcher advice = GAP_ADVICE.matcher(problems);
    if (advice.find()) {
      assertThat(settings.strategy).as("only a fixed window leaves gaps").isEqualTo("window");
      gaps.add(Instant.parse(advice.group(1)));
    }
  }

  private void catchUp() {
    assertKeptItsPromise(succeeds(sync()));
    if (!gaps.isEmpty()) {
      sync("--since", Collections.min(gaps).toString()).exits(Exit.OK);
      gaps.clear();
      promises.assertCaughtUp();
    }
  }

  /** For a plain sync, after whose start the org has not changed. */
  private void assertKeptItsPromise(Result result) {
    if (gaps.isEmpty()) {
      promises.assertCaughtUp();
    } else {
      promises.assertHasChangesSince(Instant.parse(result.text("windowStart")));
    }
  }

  private Result sync(String... options) {
    Result result = s.json("sync", options);
    if (result.first().path("upkeep").path("failures").asInt() > 1) {
      // Past its back-off, so that the next run is free to finish it.
      s.passHours(24);
    }
    noteGap(result.first().path("problems").toString());
    promises.assertDeletesFollowTheMode();
    // A direct load writes the versions with its last commit.
    if (s.db.count("{sfmirror_checkpoints} WHERE [state] LIKE '%\"loading\"%'") == 0) {
      seenStates.checkAfterRun();
    }
    return result;
  }
}
