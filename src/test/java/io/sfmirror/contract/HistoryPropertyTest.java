package io.sfmirror.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Hook;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Refusal;
import io.sfmirror.support.ContractTest;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random histories, from fixed seeds. Whatever happened, a sync leaves the table equal to the org.
 */
class HistoryPropertyTest extends ContractTest {
  private static final int STEPS = 70;
  private static final List<String> TYPES =
      List.of("string:10", "double", "int", "date", "boolean");

  private final List<Org.Transaction> open = new ArrayList<>();
  private final Map<String, String> extraFields = new TreeMap<>();
  private final Set<String> hiddenFields = new TreeSet<>();
  private Random random;
  private OrgObject accounts;

  /** More histories: -Dsfmirror.histories=100. */
  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("sfmirror.histories", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theTableEndsEqualToTheOrg(int seed) {
    random = new Random(seed * 7919L + database.label().split(" ")[0].hashCode());
    accounts = s.accounts("Amount:int");
    boolean filtered = seed % 2 == 1;
    s.defaults.putAll(
        Map.of(
            "deletes",
            seed % 4 < 2 ? "remove" : "flag",
            "reconcile",
            "off",
            "largeExtract",
            seed % 3 == 0 ? "8" : "10000"));
    s.top.put("retries", "0");
    if (filtered) {
      s.account("where: Amount > 2");
    }
    s.org.limitPages(4);
    IntStream.range(0, 12).forEach(i -> accounts.insert(values()));
    s.init();
    for (int step = 0; step < STEPS; step++) {
      int dice = random.nextInt(100);
      if (dice < 6) {
        interruptedSync();
      } else if (dice < 14 || step == STEPS - 1) {
        s.sync();
        s.assertMirrored(accounts, row -> !filtered || Integer.parseInt(row.get("Amount")) > 2);
      } else if (dice < 22) {
        changeSchema();
      } else if (dice < 42) {
        // Mostly none, so that stamps tie; sometimes weeks, beyond the delete log's reach.
        s.org.advance(
            Duration.ofSeconds(new long[] {0, 1, 90, 3600, 3600, 20 * 86_400}[random.nextInt(6)]));
      } else if (dice < 52) {
        transaction();
      } else {
        changeRow(row -> true);
      }
    }
  }

  private void interruptedSync() {
    AtomicInteger left = new AtomicInteger(5 + random.nextInt(8));
    s.hook(
        (request, normal) -> {
          synchronized (s.org) {
            changeRow(row -> true);
          }
          return left.decrementAndGet() < 0
              ? new Refusal("SERVER_UNAVAILABLE", "Down").replyTo(request)
              : normal.get();
        });
    assertThat(s.json("sync").code()).isIn(0, 3, 5);
    s.hook(Hook.NONE);
  }

  private void transaction() {
    if (open.isEmpty()) {
      open.add(s.org.begin());
    } else {
      // A transaction holds its rows' locks, so none of them has a later stamp.
      open.remove(0)
          .commit(
              () ->
                  changeRow(
                      row ->
                          row.get("SystemModstamp").compareTo(OrgObject.stamp(s.org.now())) <= 0));
    }
  }

  private void changeRow(Predicate<Map<String, String>> eligible) {
    List<Map<String, String>> rows = accounts.rows().stream().filter(eligible).toList();
    int dice = random.nextInt(10);
    if (dice < 3 || rows.isEmpty()) {
      accounts.insert(values());
      return;
    }
    Map<String, String> row = rows.get(random.nextInt(rows.size()));
    String id = row.get("Id");
    if (dice == 3) {
      accounts.hardDelete(id);
    } else if (row.get("IsDeleted").equals("true")) {
      accounts.undelete(id);
    } else if (dice < 6) {
      accounts.delete(id);
    } else if (dice == 6) {
      accounts.touch(id, values());
    } else {
      accounts.update(id, values());
    }
  }

  private void changeSchema() {
    String field = "Extra" + random.nextInt(3) + "__c";
    if (extraFields.containsKey(field) && !hiddenFields.contains(field) && random.nextBoolean()) {
      accounts.hideField(field);
      hiddenFields.add(field);
      return;
    }
    String type = TYPES.get(random.nextInt(TYPES.size()));
    // Fields keep the type that sfmirror may have last seen only if their values stay too.
    if (!extraFields.containsKey(field)
        || TYPES.indexOf(type) > TYPES.indexOf(extraFields.get(field))) {
      extraFields.put(field, type);
      accounts
          .rows()
          .forEach(row -> accounts.changeSilently(row.get("Id"), Map.of(field, value(type))));
    }
    hiddenFields.remove(field);
    accounts.putField(Describes.field(field + ":" + extraFields.get(field)));
  }

  private Map<String, String> values() {
    Map<String, String> values =
        new HashMap<>(Map.of("Name", value("string"), "Amount", "" + random.nextInt(10)));
    extraFields.forEach((field, type) -> values.put(field, value(type)));
    return values;
  }

  private String value(String type) {
    return switch (type) {
      case "double" -> random.nextInt(1000) + "." + random.nextInt(1000);
      case "int" -> "" + random.nextInt(1000);
      case "date" -> LocalDate.ofEpochDay(random.nextInt(30_000)).toString();
      case "boolean" -> "" + random.nextBoolean();
      default ->
          List.of("", "acme", "ACME", "a\r\nb", "x".repeat(300), "\\N").get(random.nextInt(6));
    };
  }
}
