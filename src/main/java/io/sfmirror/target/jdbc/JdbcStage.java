package io.sfmirror.target.jdbc;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.Names;
import io.sfmirror.target.Comparison;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.Stage;
import io.sfmirror.target.StagedRows;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.load.RowPipeline;
import io.sfmirror.target.jdbc.load.WorkTable;
import io.sfmirror.target.jdbc.merge.SqlComparison;
import io.sfmirror.target.jdbc.schema.Ddl;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.RejectsTable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Work tables in the target's own schema. */
final class JdbcStage implements Stage {
  private final ObjectTable target;
  private final String name;
  // Null for a dry run, which only pretends to have work tables.
  private final @Nullable Use use;
  private final RejectsTable rejects;
  private final Consumer<String> warnings;
  private final Map<Content, WorkTable> tables = new EnumMap<>(Content.class);

  private JdbcStage(
      ObjectTable target,
      String name,
      @Nullable Use use,
      RejectsTable rejects,
      Consumer<String> warnings) {
    this.target = target;
    this.name = name;
    this.use = use;
    this.rejects = rejects;
    this.warnings = warnings;
  }

  /** The caller holds the locks of the target and of the name. */
  static JdbcStage open(
      ObjectTable target, String name, Use use, RejectsTable rejects, Consumer<String> warnings) {
    JdbcStage stage = new JdbcStage(target, name, use, rejects, warnings);
    stage.dropWorkTables(new OwnedTables(target.connection())::looksLikeWorkTable);
    return stage;
  }

  static JdbcStage pretending(ObjectTable target) {
    return new JdbcStage(
        target,
        target.spec().workName(),
        null,
        new RejectsTable(target.connection(), target.spec().name()),
        warning -> {});
  }

  @Override
  public StagedRows table(Content content, List<FieldDescription> fields) {
    return tables.computeIfAbsent(
        content,
        absent -> {
          WorkTable table =
              new WorkTable(
                  target,
                  new RowPipeline(target, rejects, warnings),
                  use == Use.VERIFY ? target::assume : target::apply,
                  nameFor(content),
                  content,
                  fields);
          if (use == null) {
            table.assumeCreated();
          }
          return table;
        });
  }

  private String nameFor(Content content) {
    Names names = target.connection().sql().names();
    return switch (content) {
      case WHOLE_ROWS -> name;
      case IDS_AND_STAMPS -> names.derived(name, "keys");
      case SOME_COLUMNS -> names.derived(name, "fields");
      case DELETED_IDS -> names.derived(name, "gone");
      case CHANGED_IDS -> names.derived(name, "changed");
      case EXPLAINED_IDS -> names.derived(name, "seen");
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

  List<String> createStatements() {
    return tables.values().stream()
        .flatMap(
            table ->
                table.layout().parts().stream()
                    .flatMap(part -> table.createStatements(part).stream()))
        .toList();
  }

  private void dropWorkTables(Predicate<String> isOurs) {
    SqlConnection connection = target.connection();
    OwnedTables owned = new OwnedTables(connection);
    for (String table : owned.workTablesOf(target.spec().name())) {
      if (isOurs.test(table)) {
        connection.execute(new Ddl(connection.sql()).dropTable(table));
      }
      owned.remove(table);
    }
  }

  @Override
  public void close() {
    try {
      if (use != Use.SYNC_AND_KEEP && target.connection().isUsable()) {
        dropWorkTables(table -> true);
      }
    } catch (DatabaseFailure e) {
      warnings.accept("The work tables stay until the next run. " + e.getMessage());
    }
  }
}
