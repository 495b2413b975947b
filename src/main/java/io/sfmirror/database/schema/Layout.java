package io.sfmirror.database.schema;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The real tables, called parts, that hold one object. Most objects have one. Code that handles
 * rows loops over them, and only {@link WideTable} knows how there come to be several.
 *
 * @param parts none if nothing exists yet
 */
public record Layout(String name, List<Part> parts) {
  /** The part that has a row for every Id, and the stamps. */
  public Part main() {
    return parts.get(0);
  }

  public List<Part> others() {
    return parts.stream().skip(1).toList();
  }

  /** Each once, although every part has the Id. */
  public List<String> columnNames() {
    return parts.stream()
        .flatMap(part -> part.columns().stream())
        .filter(column -> !column.isOwn())
        .map(Column::name)
        .distinct()
        .toList();
  }

  public @Nullable Column find(String column) {
    return parts.stream()
        .flatMap(part -> Stream.ofNullable(part.find(column)))
        .findFirst()
        .orElse(null);
  }

  public Part partOf(String column) {
    return parts.stream().filter(part -> part.find(column) != null).findFirst().orElseThrow();
  }

  /** The main part goes last, as the set of Ids may be a query of it. */
  public List<String> deleteStatements(Sql sql, IdSet ids) {
    List<String> statements = new ArrayList<>();
    for (Part part : parts) {
      Map<String, Object> variables =
          Map.of(
              "table", sql.quotedTable(part.name()),
              "id", sql.quote(part.id()),
              "ids", sql.text(ids.selectIds()));
      statements.addAll(0, sql.render(Template.DELETE, variables));
    }
    return statements;
  }
}
