package io.sfmirror.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sfmirror.config.Config;
import io.sfmirror.config.NamePattern;
import io.sfmirror.config.Times;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.Target;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.preflight.Describer;
import io.sfmirror.preflight.OrgContext;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.sync.ObjectRunner;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lists one object's fields, and what the config makes of each. The object need not be selected.
 */
public record FieldList(Config config, ObjectRunner runner) {
  /**
   * One field.
   *
   * @param column null if it is not replicated
   * @param freshness how its column is kept up to date, or why it has none
   * @param protection the privacy rules that reach it, in all rows or in some
   */
  public record Entry(
      String name,
      String label,
      String type,
      @Nullable String column,
      boolean hashed,
      String freshness,
      List<Protection.Entry> protection) {}

  public record Result(String object, String table, List<Entry> fields) {}

  public Result list(NamePattern name) {
    Salesforce salesforce = runner.salesforce();
    Target target = runner.target();
    List<ObjectSummary> org = salesforce.objects();
    ObjectSummary summary = Inventory.find(name, org);
    Describer describer = new Describer(salesforce, salesforce.caller(), salesforce.now());
    describer.fetchMissing(List.of(summary.name()));
    Names names = target.names();
    try (Inspector inspector = target.inspect()) {
      Checkpoints checkpoints = inspector.checkpoints();
      List<ConfiguredObject> all =
          ObjectList.resolve(config, org, checkpoints.objectsByTable(), names);
      ConfiguredObject configured =
          all.stream()
              .filter(object -> object.name().equals(summary.name()))
              .findFirst()
              .orElseGet(() -> ConfiguredObject.asIfSelected(summary, config, names));
      ObjectDescription describe = describer.get(summary.name());
      Map<String, Protection> decided =
          runner
              .preflight()
              .protections(new OrgContext(org, all, checkpoints, describer::find), describer, names)
              .of(List.of(configured));
      ReplicatedObject object =
          ReplicatedObject.of(
              describe,
              configured,
              names,
              checkpoints.readable().get(configured.table()),
              requireNonNull(decided.get(configured.name())),
              runner.features());
      ColumnNames columns = inspector.table(object.table()).columnNames();
      List<FieldDescription> refreshed = object.refreshedFields();
      return new Result(
          object.name(),
          configured.table(),
          object.describe().fields().stream()
              .map(field -> entry(object, field, columns, refreshed))
              .toList());
    }
  }

  private Entry entry(
      ReplicatedObject object,
      FieldDescription described,
      ColumnNames columns,
      List<FieldDescription> refreshed) {
    FieldDescription field =
        object.table().fieldsWithColumns().stream()
            .filter(candidate -> candidate.is(described.name()))
            .findFirst()
            .orElse(null);
    List<Protection.Entry> protection = object.protection().entriesOf(described.name());
    return field == null
        ? new Entry(
            described.name(),
            described.label(),
            described.type(),
            null,
            false,
            whyLeftOut(object, described),
            protection)
        : new Entry(
            field.name(),
            field.label(),
            field.type(),
            columns.of(field.name()),
            field.hashed(),
            freshness(object, field, refreshed.contains(field)),
            protection);
  }

  private static String whyLeftOut(ReplicatedObject object, FieldDescription field) {
    if (object.selection().isKeptOut(field)) {
      return "excluded by privacy";
    }
    if (!object.selection().isListed(field)) {
      return "excluded by config";
    }
    return field.isCompound() ? "stored as its parts" : "left out: a file";
  }

  private String freshness(ReplicatedObject object, FieldDescription field, boolean isComputed) {
    if (field.isBlob()) {
      return "a file, downloaded after its row";
    }
    if (object.changeFields().filter() == null) {
      return "whole read";
    }
    if (!isComputed) {
      return "row changes";
    }
    Duration refresh = object.settings().formulaRefresh();
    if (refresh == null) {
      return "row changes; formulaRefresh is off";
    }
    return "row changes, "
        + runner.features().stream()
            .flatMap(feature -> feature.refreshCauses(object, field).stream())
            .map(cause -> cause + ", ")
            .collect(joining())
        + "refresh every "
        + Times.format(refresh);
  }
}
