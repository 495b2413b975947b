package io.sfmirror.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.sfmirror.support.Backup;
import io.sfmirror.support.Exit;
import io.sfmirror.support.People;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabases;
import io.sfmirror.support.VersionsOf;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random scenarios, from fixed seeds, with privacy rules, erasures, files, hidden fields, withheld
 * rows and restored backups. After every step, an exit of 0 means that the table is equal, but for
 * the changes that no stamp shows. In the end a few plain syncs leave no problem and no difference.
 */
class GreenMeansRightTest {
  private static final int SEEDS = TestDatabases.runsEverything() ? 4 : 1;
  private static final int ROUNDS = 2;
  private static final int MOST_SYNCS_TO_SETTLE = 4;
  private static final String TABLE = "sf_attachment";
  private static final String VERSIONS = "sf_attachment_versions";

  /** Each of these happens once in every round, in a random order. */
  private enum Step {
    SWITCH_PRIVACY_RULES,
    CHANGE_THE_KEY,
    ERASE,
    HIDE_OR_SHOW_A_FIELD,
    WITHHOLD_OR_DELIVER_ROWS,
    CHANGE_SILENTLY,
    RESTORE_A_BACKUP,
    REFUSE_A_DOWNLOAD,
    ACCEPT_WHAT_IS_HELD,
    RECOVER
  }

  @TempDir private Path folder;
  private Scenario s;
  private Random random;
  private RandomAttachments org;
  private Backup backup;
  private boolean hasRules;
  // Whether a sync has applied the rules, and nobody has accepted their lifting since.
  private boolean isProtected;
  private String key = People.KEY;
  private final Set<String> erased = new TreeSet<>();
  // The rows that may be wrong until the next reconcile, and by when that is due.
  private final Set<String> changedSilently = new TreeSet<>();
  private Instant reconcileDue = Instant.EPOCH;

  /** The first seeds on the first database, and the next one on each other. */
  static Stream<Arguments> scenarios() {
    Integer asked = Integer.getInteger("sfmirror.seeds");
    List<Arguments> all = new ArrayList<>();
    for (TestDatabase database : TestDatabases.oneOrAll()) {
      int first = asked != null ? 0 : all.size();
      int count = asked != null ? asked : all.isEmpty() ? SEEDS : 1;
      IntStream.range(first, first + count).forEach(seed -> all.add(Arguments.of(database, seed)));
    }
    return all.stream();
  }

  @ParameterizedTest(name = "{0}, seed {1}")
  @MethodSource("scenarios")
  void anExitOfZeroMeansEqual(TestDatabase database, int seed) throws IOException {
    try (Scenario scenario = new Scenario(database, folder)) {
      s = scenario;
      random = new Random(seed * 0x9E3779B97F4A7C15L);
      org = new RandomAttachments(s, random);
      s.defaults.putAll(Map.of("history", "true", "deletes", seed % 2 == 0 ? "remove" : "flag"));
      s.write("hash-key", key);
      s.load();
      takeBackup();
      List<Step> taken = new ArrayList<>();
      for (int round = 0; round < ROUNDS; round++) {
        List<Step> steps = new ArrayList<>(List.of(Step.values()));
        Collections.shuffle(steps, random);
        for (Step step : steps) {
          taken.add(step);
          assertThatCode(() -> takeAndCheck(step)).as("after %s", taken).doesNotThrowAnyException();
        }
      }
      take(Step.RECOVER);
    }
  }

  private void takeAndCheck(Step step) {
    org.changeSomeRows();
    take(step);
    s.passMinutes(new int[] {0, 5, 90, 1500}[random.nextInt(4)]);
    check();
  }

  private void take(Step step) {
    switch (step) {
      case SWITCH_PRIVACY_RULES -> switchRules();
      case CHANGE_THE_KEY -> {
        key = People.KEY + random.nextInt(1000);
        s.write("hash-key", key);
      }
      case ERASE -> {
        String id = org.anyId();
        s.json("erase", "Attachment", id).exits(Exit.OK);
        erased.add(id);
        assertErasuresHold();
      }
      case HIDE_OR_SHOW_A_FIELD -> org.hideOrShowScore();
      case WITHHOLD_OR_DELIVER_ROWS -> org.withholdOrDeliver();
      case CHANGE_SILENTLY -> {
        changedSilently.add(org.changeSilently());
        reconcileDue = s.org.now().plus(Duration.ofDays(1));
      }
      case RESTORE_A_BACKUP -> {
        backup.restore();
        // Its plain values can be hashed only by a sync that has the key.
        isProtected = false;
        // A restore is like a change that no stamp shows, until a sync has seen it.
        sync();
        takeBackup();
      }
      case REFUSE_A_DOWNLOAD -> org.refuseADownload();
      case ACCEPT_WHAT_IS_HELD -> acceptWhatIsHeld();
      case RECOVER -> recover();
    }
  }

  private void switchRules() {
    hasRules = !hasRules;
    if (hasRules) {
      s.top.put(
          "privacy",
          "{exclude: ['*.Secret__c'], hash: ['type:email'], hashKey: '${file:hash-key}'}");
    } else {
      s.top.remove("privacy");
    }
  }

  private void takeBackup() {
    List<String[]> choices =
        List.of(new String[] {TABLE}, new String[] {VERSIONS}, new String[] {TABLE, VERSIONS});
    backup = new Backup(s.db, choices.get(random.nextInt(choices.size())));
  }

  private void acceptWhatIsHeld() {
    for (String kind : s.json("status").problems()) {
      if (kind.matches("new-hash-key|lifted-protection|orphan-files|mass-delete")) {
        s.accept("Attachment", kind);
        isProtected &= !kind.equals("lifted-protection");
      }
    }
  }

  /** Without this, a table that always had a problem would pass. */
  private void recover() {
    org.endAllFaults();
    Result last = null;
    for (int i = 0; i < MOST_SYNCS_TO_SETTLE && (last == null || last.code() != Exit.OK); i++) {
      acceptWhatIsHeld();
      s.passDays(1);
      last = sync();
    }
    last.exits(Exit.OK);
    assertThat(changedSilently).isEmpty();
    s.json("verify", "--deep").exits(Exit.OK).findsNothing();
  }

  private void check() {
    if (random.nextInt(4) > 0) {
      sync();
      return;
    }
    Result verify = s.json("verify", "--deep");
    assertThat(verify.code()).as("%s", verify).isIn(Exit.OK, Exit.DIFFERENT);
    // Rules that are new, and changes since the last sync, are stated as left out.
    if (verify.code() == Exit.OK
        && verify.number("pending") == 0
        && verify.warnings().equals("[]")) {
      assertEqual(Set.of());
    }
    assertThat(s.json("status").problems()).isEqualTo(verify.problems());
  }

  private Result sync() {
    Result result = s.json("sync");

    assertThat(result.code())
        .as("%s", result)
        .isEqualTo(result.problems().isEmpty() ? Exit.OK : Exit.PARTIAL);
    s.json("status", "--strict").exits(result.code());
    if (result.problems().contains("new-hash-key")) {
      return result;
    }
    assertErasuresHold();
    isProtected |= hasRules;
    if (isProtected) {
      assertThat(
              s.db.rows("SELECT * FROM {" + TABLE + "}").toString()
                  + s.db.rows("SELECT * FROM {" + VERSIONS + "}"))
          .doesNotContain("private");
    }
    if (result.code() == Exit.OK) {
      if (!s.org.now().isBefore(reconcileDue)) {
        changedSilently.clear();
      }
      assertEqual(changedSilently);
      new VersionsOf(s, TABLE).assertSound();
    }
    return result;
  }

  private void assertErasuresHold() {
    assertThat(
            Stream.of(s.db.ids(TABLE), s.db.ids(VERSIONS), org.files().all()).flatMap(List::stream))
        .noneMatch(text -> erased.stream().anyMatch(text::contains));
  }

  private void assertEqual(Set<String> exempt) {
    assertThat(org.isScoreHidden()).as("a column is stale").isFalse();
    Map<String, List<String>> expected = new TreeMap<>();
    for (Map<String, String> row : org.liveRows()) {
      expected.put(
          row.get("Id"),
          Arrays.asList(
              row.get("Name"),
              row.get("Score__c"),
              hasRules ? People.hash(key, row.get("Email__c")) : row.get("Email__c"),
              hasRules ? null : row.get("Secret__c"),
              org.contentsOf(row.get("Id"))));
    }
    Map<String, List<String>> actual = new TreeMap<>();
    for (List<String> row :
        s.db.rows(
            "SELECT [id], [name], [score__c], [email__c], [secret__c], [body] FROM {"
                + TABLE
                + "} WHERE [isdeleted] = FALSE")) {
      actual.put(
          row.get(0),
          Arrays.asList(
              row.get(1),
              row.get(2),
              row.get(3),
              row.get(4),
              row.get(5) == null ? null : org.files().textOf(row.get(0))));
    }
    expected.keySet().removeAll(erased);
    Stream.of(expected, actual).forEach(rows -> rows.keySet().removeAll(exempt));
    assertThat(actual).containsExactlyInAnyOrderEntriesOf(expected);
  }
}
