package io.sfmirror.command;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.Config;
import io.sfmirror.config.NamePattern;
import io.sfmirror.config.Times;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.formula.FormulaInputs;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.sync.DataPolicy;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.Inspector.Checkpoints;
import io.sfmirror.target.Target;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lists one object's fields, and what the config makes of each. The object need not be selected.
 */
public final class FieldList {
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

  private final Config config;
  private final Salesforce salesforce;
  private final Target target;
  private final Preflight preflight;

  public FieldList(Config config, Salesforce salesforce, Target target, Preflight preflight) {
    this.preflight = preflight;
    this.config = config;
    this.salesforce = salesforce;
    this.target = target;
  }

  public Result list(NamePattern name) {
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
          preflight
              .protections(
                  new DataPolicy.OrgContext(org, all, checkpoints, describer::find),
                  describer,
                  names,
                  /* usesStoredDescribes= */ false)
              .of(List.of(configured));
      ReplicatedObject object =
          ReplicatedObject.of(
              describe,
              configured,
              names,
              checkpoints.readable().get(configured.table()),
              requireNonNull(decided.get(configured.name())));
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

  private static Entry entry(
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

  private static String freshness(
      ReplicatedObject object, FieldDescription field, boolean isComputed) {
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
    // Without the parents' describes, each lookup that the formula reads through shows as
    // undescribed.
    FormulaInputs inputs = FormulaInputs.of(object.describe(), List.of(field), parent -> null);
    return "row changes, "
        + (inputs.undescribedParents().isEmpty() ? "" : "parents, ")
        + (inputs.readsToday() ? "midnight, " : "")
        + "refresh every "
        + Times.format(refresh);
  }
}
