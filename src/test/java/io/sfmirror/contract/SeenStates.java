package io.sfmirror.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.support.Scenario;
import io.sfmirror.support.VersionsOf;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Remembers what each run left in sf_account, and holds its history against that. */
final class SeenStates {
  /** The values that never change in a version. The formula does, and a new column is filled in. */
  private record State(String name, String amount, String partner, Instant stamp) {}

  private record Version(State state, Instant from, Instant to, boolean endedByChange) {}

  private final Scenario s;
  private final RandomChanges org;

  private Map<String, List<Version>> before = Map.of();

  SeenStates(Scenario s, RandomChanges org) {
    this.s = s;
    this.org = org;
  }

  /** After any run but one that has left a first load half done. */
  void checkAfterRun() {
    // That the current versions equal the rows makes them what this run saw.
    new VersionsOf(s, "sf_account").assertSound();
    Map<String, List<Version>> now = read();
    assertThat(now.keySet()).containsAll(before.keySet());
    now.forEach(
        (id, versions) -> {
          assertOnlyGrew(before.getOrDefault(id, List.of()), versions);
          for (int i = 0; i < versions.size(); i++) {
            State state = versions.get(i).state;
            assertThat(org.hasBeen(id, state.name, state.amount, state.stamp))
                .as("%s once was %s", id, state)
                .isTrue();
            assertBegins(versions.get(i), i == 0 ? null : versions.get(i - 1));
          }
        });
    before = now;
  }

  /**
   * Every state that an earlier run saw is still there, with its times. Only the current one may
   * have ended since.
   */
  private static void assertOnlyGrew(List<Version> earlier, List<Version> later) {
    assertThat(later).hasSizeGreaterThanOrEqualTo(earlier.size());
    for (int i = 0; i < earlier.size(); i++) {
      Version was = earlier.get(i);
      assertThat(later.get(i))
          .isEqualTo(
              was.to != null
                  ? was
                  : new Version(was.state, was.from, later.get(i).to, later.get(i).endedByChange));
    }
  }

  private static void assertBegins(Version version, Version previous) {
    if (previous == null) {
      assertThat(version.from).isEqualTo(version.state.stamp);
      return;
    }
    // An earlier stamp came too late to be the start, as it would overlap the version before.
    if (!version.state.stamp.isBefore(previous.to)) {
      assertThat(version.from).isEqualTo(version.state.stamp);
    }
    if (version.state.stamp.isAfter(previous.from) && previous.endedByChange) {
      assertThat(previous.to).isEqualTo(version.state.stamp);
    }
  }

  private Map<String, List<Version>> read() {
    String times =
        Stream.of("[systemmodstamp]", "[_valid_from]", "[_valid_to]")
            .map(s.db::asText)
            .collect(joining(", "));
    // The test changes the types of the Extra fields. Their new values make a version without a new
    // stamp.
    List<String> retyped = columnsStartingWith("extra");
    List<String> added = columnsStartingWith("added");
    Map<String, List<Version>> byId = new HashMap<>();
    // For each version that a change has ended, its values of the Added fields.
    Map<List<Object>, List<String>> replaced = new HashMap<>();
    for (List<String> row :
        s.db.rows(
            "SELECT [id], [name], [amount], [partnerid], "
                + times
                + ", [_end_reason]"
                + String.join("", retyped)
                + String.join("", added)
                + " FROM {sf_account_versions} v ORDER BY v.[_valid_from]")) {
      State state = new State(row.get(1), row.get(2), row.get(3), VersionsOf.time(row.get(4)));
      Version version =
          new Version(
              state,
              VersionsOf.time(row.get(5)),
              VersionsOf.time(row.get(6)),
              "changed".equals(row.get(7)));
      List<String> extras = row.subList(8, 8 + retyped.size());
      List<String> addedValues = row.subList(8 + retyped.size(), row.size());
      List<String> addedBefore = replaced.get(List.of(row.get(0), state, extras, version.from));
      assertThat(addedBefore == null || hasReplacedAValue(addedBefore, addedValues))
          .as("%s of %s does not repeat the one before", version, row.get(0))
          .isTrue();
      if (version.endedByChange) {
        replaced.put(List.of(row.get(0), state, extras, version.to), addedValues);
      }
      byId.computeIfAbsent(row.get(0), id -> new ArrayList<>()).add(version);
    }
    return byId;
  }

  /** Each as a further item of a SELECT list. */
  private List<String> columnsStartingWith(String prefix) {
    return s.db.columns("sf_account_versions").stream()
        .filter(column -> column.startsWith(prefix))
        .map(column -> ", " + s.db.asText("[" + column + "]"))
        .toList();
  }

  /**
   * Whether a value that was not null differs, as after a second edit within one second. A
   * back-fill only replaces nulls, so it does not count.
   */
  private static boolean hasReplacedAValue(List<String> before, List<String> after) {
    return IntStream.range(0, before.size())
        .anyMatch(i -> before.get(i) != null && !before.get(i).equals(after.get(i)));
  }
}
