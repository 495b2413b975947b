package io.sfmirror.database;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.load.RowPipeline;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.load.WorkTable.Content;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.OwnedTables.Role;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.state.RejectsTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.Names;
import io.sfmirror.text.Hashes;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The work tables of one run of one object, in which rows wait until all of them are read. */
public final class Stage implements AutoCloseable {

  /** What the stage is opened for. */
  public enum Use {
    SYNC,
    /** A sync that leaves its work tables for the user to look at. */
    SYNC_AND_KEEP,
    /** One step of upkeep. It leaves the work tables of other stages alone. */
    UPKEEP,
    /**
     * Comparing alone. A value that needs a wider column widens the work table, and not the target.
     */
    VERIFY
  }

  private final ObjectTable target;
  private final String name;
  private final Use use;
  private final RejectsTable rejects;
  private final Consumer<String> warnings;
  private final Map<Content, WorkTable> tables = new EnumMap<>(Content.class);
  // A dry run only pretends to have work tables.
  private boolean pretends;

  private Stage(
      ObjectTable target, String name, Use use, RejectsTable rejects, Consumer<String> warnings) {
    this.target = target;
    this.name = name;
    this.use = use;
    this.rejects = rejects;
    this.warnings = warnings;
  }

  /**
   * The caller holds the locks of the target and of the name. If earlier work tables have to stay,
   * the new ones get other names.
   */
  static Stage open(LockedTable target, String name, Use use) {
    OwnedTables owned = new OwnedTables(target.connection());
    List<String> earlier = owned.tablesOf(target.spec().name(), Role.WORK);
    boolean namesAreFree =
        use == Use.UPKEEP ? earlier.isEmpty() : owned.drop(earlier, owned::looksLikeWorkTable);
    String ownName =
        namesAreFree ? name : target.connection().sql().names().derived(name, Hashes.random());
    return new Stage(target, ownName, use, target.rejects, target::warn);
  }

  static Stage pretending(ObjectTable target, Use use) {
    RejectsTable rejects = new RejectsTable(target.connection(), target.spec().name());
    Stage stage = new Stage(target, target.spec().workName(), use, rejects, warning -> {});
    stage.pretends = true;
    return stage;
  }

  /**
   * The stage has one table for each content; the first call decides its fields. The Id comes
   * first.
   */
  public WorkTable table(Content content, List<FieldDescription> fields) {
    return tables.computeIfAbsent(
        content,
        absent -> {
          WorkTable table =
              new WorkTable(
                  target,
                  new RowPipeline(target, rejects, target.gate(), use == Use.VERIFY, warnings),
                  () -> target.database().workTableLoader(target),
                  target.database().loader(),
                  use == Use.VERIFY ? target::assume : target::apply,
                  nameFor(content),
                  /* hasRandomName= */ !name.equals(target.spec().workName()),
                  content,
                  fields);
          if (pretends) {
            table.assumeCreated();
          }
          return table;
        });
  }

  private String nameFor(Content content) {
    Names names = target.connection().sql().names();
    return switch (content) {
      case WHOLE_ROWS -> use == Use.UPKEEP ? names.derived(name, "upkeep") : name;
      case IDS_AND_STAMPS -> names.derived(name, "keys");
      case SOME_COLUMNS -> names.derived(name, "fields");
      case DELETED_IDS -> names.derived(name, "gone");
      case CHANGED_IDS -> names.derived(name, "changed");
      case EXPLAINED_IDS -> names.derived(name, "seen");
      case FILTERED_IDS -> names.derived(name, "filtered");
      case PARENT_IDS -> names.derived(name, "parents");
      case DELETED_PARENT_IDS -> names.derived(name, "goneparents");
    };
  }

  public WorkTable idTable(Content content) {
    return table(content, target.spec().fields().subList(0, 1));
  }

  /** The rows that arrived in this stage and could not be stored. */
  public IdSet rejectedNow() {
    return rejects.rejectedNow();
  }

  /** The rows that an earlier run could not store, and that have not been rejected again. */
  public IdSet rejectedEarlier() {
    return rejects.mayHaveEarlier()
        ? rejects.all().notIn(rejects.rejectedNow())
        : IdSet.none(target.connection());
  }

  /** The records whose erasure has been undone, and that no run has read since. */
  public List<String> restoredIds() {
    return target.gate().toReadAgain();
  }

  List<String> createStatements() {
    return tables.values().stream()
        .flatMap(table -> table.layout().parts().stream())
        .flatMap(part -> WorkTable.createStatements(part, target.connection()).stream())
        .toList();
  }

  @Override
  public void close() {
    try {
      if (use != Use.SYNC_AND_KEEP && target.connection().isUsable()) {
        List<String> created =
            tables.values().stream()
                .flatMap(table -> table.createdTables().stream())
                .sorted()
                .toList();
        new OwnedTables(target.connection()).drop(created, table -> true);
      }
    } catch (DatabaseFailure e) {
      warnings.accept("The work tables stay until the next run. " + e.getMessage());
    }
  }
}
