package io.sfmirror.cli;

import io.sfmirror.command.SchemaModel;
import io.sfmirror.target.PublishedField;

/** Draws the tables and their lookups as a Mermaid entity relationship diagram. */
final class MermaidDiagram {
  private MermaidDiagram() {}

  static String of(SchemaModel model) {
    StringBuilder text = new StringBuilder("erDiagram\n");
    model.tables().forEach(table -> text.append("  ").append(name(table)).append('\n'));
    for (SchemaModel.Table child : model.tables()) {
      for (PublishedField field : child.fields()) {
        for (SchemaModel.Table parent : model.parentsOf(field)) {
          text.append(
              "  %s |o--o{ %s : \"%s\"\n".formatted(name(parent), name(child), field.column()));
        }
      }
    }
    return text.toString();
  }

  /** Mermaid has no way to write a quote, a percent sign or a backslash in a name. */
  private static String name(SchemaModel.Table table) {
    return "\"" + table.name().replaceAll("[\"%\\\\\\p{Cntrl}]", "_") + "\"";
  }
}
