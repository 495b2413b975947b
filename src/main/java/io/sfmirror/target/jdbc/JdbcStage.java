package io.sfmirror.target.jdbc;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.Names;
import io.sfmirror.target.Comparison;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Stage.Content;
import io.sfmirror.target.StagedRows;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.load.Loader;
import io.sfmirror.target.jdbc.load.RowPipeline;
import io.sfmirror.target.jdbc.load.WorkTable;
import io.sfmirror.target.jdbc.merge.SqlComparison;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.schema.OwnedTables.Role;
import io.sfmirror.target.jdbc.state.RejectsTable;
import io.sfmirror.text.Hashes;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Work tables in the target's own schema. */
final class JdbcStage implements Stage {
  private final ObjectTable target;
  private final String name;
  private final Use use;
  private final RejectsTable rejects;
  private final ErasedRecords erased;
  private final Consumer<String> warnings;
  private final Supplier<Loader> loaders;
  private final Map<Content, WorkTable> tables = new EnumMap<>(Content.class);
  // A dry run only pretends to have work tables.
  private boolean pretends;

  private JdbcStage(
      ObjectTable target,
      String name,
      Use use,
      RejectsTable rejects,
      ErasedRecords erased,
      Consumer<String> warnings,
      Supplier<Loader> loaders) {
    this.loaders = loaders;
    this.target = target;
    this.name = name;
    this.use = use;
    this.rejects = rejects;
    this.erased = erased;
    this.warnings = warnings;
  }

  /**
   * The caller holds the locks of the target and of the name. If earlier work tables have to stay,
   * the new ones get other names.
   */
  static JdbcStage open(JdbcLockedTable target, String name, Use use, Supplier<Loader> loaders) {
    OwnedTables owned = new OwnedTables(target.connection());
    List<String> earlier = owned.tablesOf(target.spec().name(), Role.WORK);
    boolean namesAreFree =
        use == Use.UPKEEP ? earlier.isEmpty() : owned.drop(earlier, owned::looksLikeWorkTable);
    String ownName =
        namesAreFree ? name : target.connection().sql().names().derived(name, Hashes.random());
    return new JdbcStage(
        target, ownName, use, target.rejects, target.erased, target.warnings, loaders);
  }

  static JdbcStage pretending(ObjectTable target, Use use) {
    RejectsTable rejects = new RejectsTable(target.connection(), target.spec().name());
    JdbcStage stage =
        new JdbcStage(
            target,
            target.spec().workName(),
            use,
            rejects,
            new ErasedRecords(target),
            warning -> {},
            () -> Loader.of(target.connection().sql().dialect()));
    stage.pretends = true;
    return stage;
  }

  @Override
  public StagedRows table(Content content, List<FieldDescription> fields) {
    return tables.computeIfAbsent(
        content,
        absent -> {
          WorkTable table =
              new WorkTable(
                  target,
                  new RowPipeline(
                      target,
                      rejects,
                      erased::newBlocklist,
                      use == Use.VERIFY ? late -> {} : late -> erased.addLateRows(late, warnings),
                      warnings),
                  loaders,
                  use == Use.VERIFY ? target::assume : target::apply,
                  nameFor(content),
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

  @Override
  public StagedRows idTable(Content content) {
    return table(content, target.spec().fields().subList(0, 1));
  }

  @Override
  public Comparison compareWithTarget(StagedRows rows) {
    return new SqlComparison(target.connection(), (WorkTable) rows);
  }

  @Override
  public IdSet rejectedNow() {
    return rejects.rejectedNow();
  }

  @Override
  public IdSet rejectedEarlier() {
    return rejects.all().notIn(rejects.rejectedNow());
  }

  @Override
  public List<String> restoredIds() {
    return erased.toRestore();
  }

  List<String> createStatements() {
    return tables.values().stream()
        .flatMap(
            table ->
                table.layout().parts().stream()
                    .flatMap(
                        part -> WorkTable.createStatements(part, target.connection()).stream()))
        .toList();
  }

  @Override
  public void close() {
    try {
      if (use != Use.SYNC_AND_KEEP && target.connection().isUsable()) {
        new OwnedTables(target.connection())
            .drop(
                tables.values().stream()
                    .flatMap(table -> table.createdTables().stream())
                    .sorted()
                    .toList(),
                table -> true);
      }
    } catch (DatabaseFailure e) {
      warnings.accept("The work tables stay until the next run. " + e.getMessage());
    }
  }
}
