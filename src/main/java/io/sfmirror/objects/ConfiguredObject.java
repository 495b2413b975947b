package io.sfmirror.objects;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Config;
import io.sfmirror.config.DeleteMode;
import io.sfmirror.config.ObjectEntry;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.SetIn;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An object that the config selects, before it is described.
 *
 * @param tableBase the name of its table and its work table, before they get their prefixes
 * @param named whether the user named it, rather than a pattern choosing it
 * @param summary null if the org does not have it, or no longer
 */
public record ConfiguredObject(
    String name,
    String tableBase,
    String table,
    ObjectSettings settings,
    boolean named,
    @Nullable ObjectSummary summary) {
  /**
   * An object that is only described, for formulas that read it. Its "table" just names the stored
   * describe.
   */
  public static ConfiguredObject parent(
      ObjectSummary object, ObjectSettings defaults, Names names) {
    return new ConfiguredObject(
        object.name(), object.name(), tableOfParent(object.name(), names), defaults, false, object);
  }

  public static String tableOfParent(String object, Names names) {
    return names.derived(names.table(object), "parent");
  }

  /** With the settings that it has, or would get if it were added to the list. */
  public static ConfiguredObject asIfSelected(ObjectSummary object, Config config, Names names) {
    ObjectEntry entry = config.entryFor(object.name());
    ObjectSettings settings = entry == null ? config.defaults() : entry.settings();
    String base = requireNonNullElse(settings.table(), object.name());
    return new ConfiguredObject(object.name(), base, names.table(base), settings, false, object);
  }

  /** The config may have its name in another letter case than Salesforce. */
  ConfiguredObject spelled(String exactName) {
    return new ConfiguredObject(exactName, tableBase, table, settings, named, summary);
  }

  /** The cause of the hold for a config that has lost its {@code deletes: ignore}. */
  public static final String FORMERLY_IGNORED = "ignore";

  /**
   * A table that has ignored deletes goes on doing so until the config says otherwise, or their
   * removal is accepted.
   */
  public ConfiguredObject keepingIgnoredDeletes(
      Checkpoint.@Nullable Position last, List<Problem> problems) {
    boolean isAccepted =
        Problem.find(ProblemKind.KEPT_ROWS, problems)
            .filter(hold -> hold.cause().equals(FORMERLY_IGNORED) && hold.isAccepted())
            .isPresent();
    return last != null
            && last.scope().deletes() == DeleteMode.IGNORE
            && settings.deletesSetIn() == SetIn.NOWHERE
            && !isAccepted
        ? new ConfiguredObject(
            name, tableBase, table, settings.with(DeleteMode.IGNORE), named, summary)
        : this;
  }

  public ConfiguredObject asNamed() {
    return new ConfiguredObject(name, tableBase, table, settings, true, summary);
  }
}
