package io.sfmirror.plan;

import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Sections;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.cli.Configs;
import io.sfmirror.config.Config;
import io.sfmirror.config.Times;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.secret.Secrets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Builds the planner's input from a few words, so that a test can be a table.
 *
 * <p>Without any, it is 11:00 on 4 March. The last run started at 10:00, reconciled and refreshed
 * everything, settled 09:50 and left 09:00 as the table's highest stamp. The look-back is 10
 * minutes, and nothing is due.
 */
final class Situation {
  static final String ORG = "00D000000000001EAA";

  private final List<String> words;
  private final Path folder;

  Situation(String words, Path folder) {
    this.words = words == null ? List.of() : List.of(words.split(",\\s*"));
    this.folder = folder;
  }

  static Instant at(String time) {
    return Instant.parse("2026-03-04T" + time + ":00Z");
  }

  /** A time of that day as 09:50, and no time as a dash. */
  static String show(Object time) {
    return time == null
        ? "-"
        : time.toString().replaceFirst("^2026-03-04T(\\d\\d:\\d\\d):00Z", "$1");
  }

  private boolean has(String word) {
    return words.contains(word);
  }

  private Optional<String> valueOf(String name) {
    return words.stream()
        .filter(word -> word.startsWith(name + " "))
        .map(word -> word.substring(name.length() + 1))
        .findFirst();
  }

  SyncPlan plan() {
    ReplicatedObject object = object(true);
    return Planner.plan(object, checkpoint(), table(object), org(), request(), List.of());
  }

  private ReplicatedObject object(boolean asItIsNow) {
    // A setting such as "deletes: flag" holds for both runs. With "now" or "was" before it, it
    // holds for one.
    String only = asItIsNow ? "now " : "was ";
    String settings =
        words.stream()
            .map(word -> word.startsWith(only) ? word.substring(only.length()) : word)
            .filter(word -> word.matches("\\w+: .*"))
            .collect(joining(", ", "{name: Account, ", "}"));
    List<FieldDescription> fields =
        new ArrayList<>(
            List.of(field("Id", "id"), field("IsDeleted", "boolean"), field("Serial__c", "int")));
    if (!has("no stamp") && (asItIsNow || !has("new stamp"))) {
      fields.add(field("SystemModstamp", "datetime"));
    }
    if (!has("no stamp")) {
      fields.add(field("LastModifiedDate", "datetime"));
    }
    if (has("formula")) {
      fields.add(
          new FieldDescription(
              "Score__c",
              "Score",
              "int",
              0,
              true,
              true,
              "1 + 1",
              null,
              false,
              true,
              false,
              null,
              FieldDescription.Notes.NONE,
              false));
    }
    if (has("new field") && asItIsNow) {
      fields.add(field("Added__c", "date"));
    }
    Config config =
        read(
            "salesforce: {url: acme.my.salesforce.com, accessToken: token}\nobjects: ["
                + settings
                + "]");
    return ReplicatedObject.of(
        new ObjectDescription("Account", "Account", !has("no delete log"), false, false, fields),
        new ConfiguredObject(
            "Account", "Account", "sf_account", config.objects().get(0).settings(), true, null),
        Names.unlimited(config.target()),
        null,
        Protection.NONE,
        List.of());
  }

  private Config read(String yaml) {
    try {
      return Configs.read(
          Files.writeString(folder.resolve("sfmirror.yaml"), yaml), Map.of(), new Secrets());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static FieldDescription field(String name, String type) {
    return new FieldDescription(
        name,
        name,
        type,
        0,
        true,
        false,
        null,
        null,
        false,
        true,
        false,
        null,
        FieldDescription.Notes.NONE,
        false);
  }

  private Checkpoint checkpoint() {
    ReplicatedObject before = object(false);
    Checkpoint fresh = Checkpoint.fresh("Account", before.fieldSignatures());
    if (has("first run")) {
      return fresh;
    }
    if (has("interrupted load")) {
      SyncPlan first =
          Planner.plan(
              before,
              fresh,
              new TableFacts(true, null, 0),
              new OrgFacts(ORG, at("10:00"), at("10:00"), at("10:00")),
              SyncRequest.USUAL,
              List.of());
      Read.DirectLoad load =
          Planner.asDirectLoad(first.counted(50_000))
              .orElseThrow()
              .find(Read.DirectLoad.class)
              .orElseThrow();
      return fresh.loading(ORG, load.from().advanced("id:001", 500));
    }
    Instant upkeep =
        has("a day since upkeep") ? at("11:00").minus(Duration.ofDays(1)) : at("10:00");
    Watermark highest = highest(before);
    return fresh.at(
        has("another org") ? "00D000000000002EAA" : ORG,
        new Checkpoint.Position(
            before.scope(),
            highest,
            highest,
            before.changeFields().isCounter() ? highest : Watermark.of(at("09:50")),
            at("09:50"),
            at("10:00"),
            at("10:00"),
            upkeep,
            upkeep,
            at("10:00"),
            at("10:00").minus(Times.duration(valueOf("clock was ahead by").orElse("0"))),
            at("10:00"),
            Sections.NONE,
            null));
  }

  private static Watermark highest(ReplicatedObject object) {
    return object.changeFields().watermark() == null
        ? null
        : object.changeFields().isCounter() ? Watermark.parse("41") : Watermark.of(at("09:00"));
  }

  private TableFacts table(ReplicatedObject object) {
    if (has("interrupted load")) {
      return new TableFacts(false, null, has("rows lost") ? 499 : 500);
    }
    return has("empty")
        ? new TableFacts(true, null, 0)
        : new TableFacts(
            false,
            valueOf("table max").map(time -> Watermark.of(at(time))).orElse(highest(object)),
            0);
  }

  private OrgFacts org() {
    return new OrgFacts(
        ORG,
        at("11:00"),
        has("transactions unknown") ? null : at(valueOf("transaction open since").orElse("11:00")),
        at("11:00"));
  }

  private SyncRequest request() {
    return new SyncRequest(
            Set.of(),
            valueOf("--since").map(Situation::at).orElse(null),
            null,
            has("named Ids") ? List.of("001000000000001AAA") : List.of())
        .withIf(has("--full"), SyncRequest.Flag.FULL)
        .withIf(has("--refresh-formulas"), SyncRequest.Flag.REFRESH_FORMULAS);
  }
}
