package io.sfmirror.replication;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.Checkpoints;
import io.sfmirror.database.DatabaseSession;
import io.sfmirror.database.TableDesign;
import io.sfmirror.database.TargetTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.text.Hashes;
import io.sfmirror.text.Suggestions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a table in step with its object's describe, and knows which columns still need filling. */
final class Drift {
  private static final String HIDDEN = "hidden";

  private final DatabaseSession session;
  private final Mapping mapping;
  private final TargetTable table;
  private final Consumer<String> warnings;

  Drift(DatabaseSession session, Mapping mapping, TargetTable table, Consumer<String> warnings) {
    this.session = session;
    this.mapping = mapping;
    this.table = table;
    this.warnings = warnings;
  }

  static Map<String, String> signatures(Mapping mapping) {
    Map<String, String> signatures = new TreeMap<>();
    mapping.table().fields().forEach(field -> signatures.put(field.name(), signature(field)));
    return signatures;
  }

  private static String signature(FieldDescription field) {
    return field.type()
        + ":"
        + field.length()
        + (field.formula() == null ? "" : ":" + Hashes.hex(field.formula()));
  }

  /** The checkpoint to go by. A table without one is new, or was created by something else. */
  static Checkpoint checkpointOf(Mapping mapping, TargetTable table, @Nullable Checkpoint stored) {
    if (stored == null || !table.wasWrittenBySfmirror()) {
      return Checkpoint.fresh(mapping.name(), signatures(mapping));
    }
    if (!stored.object().equalsIgnoreCase(mapping.name())) {
      throw Failure.usage(
          "The table "
              + mapping.table().name()
              + " holds "
              + stored.object()
              + " rows, and "
              + mapping.name()
              + " would collide with them. Give it another 'table', or recreate the table with init"
              + " --drop.");
    }
    return stored;
  }

  /**
   * Changes the table. The columns to fill are noted first, so that a run that dies still owes
   * them.
   */
  Checkpoint align(@Nullable Checkpoint stored) {
    Checkpoint checkpoint = checkpointOf(mapping, table, stored);
    boolean untried = table.exists() && checkpoint.position() == null;
    if (untried) {
      table.requireIdKey();
      if ((stored == null || !table.wasWrittenBySfmirror()) && !table.isEmpty()) {
        warnings.accept(
            "Took over "
                + mapping.table().name()
                + ". Rows whose stamps match are trusted; to compare their values too, run:"
                + " sfmirror verify --deep --repair");
      }
    }
    TableDesign design = table.design(untried);
    Map<String, String> filled = new TreeMap<>(checkpoint.fields());
    design.unfilled().forEach(field -> filled.remove(field.name()));
    Set<String> retyping = new TreeSet<>(checkpoint.retyping());
    for (FieldDescription field : unfilled(filled)) {
      if (design.keepsAsText(field)) {
        table.requireAlterable(field);
        retyping.add(field.name());
      }
    }
    // Throws before anything is saved if a view is in the way.
    List<String> statements = design.statements();
    Checkpoint aligned = checkpoint.withFields(filled, retyping);
    if (!aligned.equals(stored)) {
      new Checkpoints(session).save(mapping.table().name(), aligned);
    }
    if (!statements.isEmpty()) {
      table.apply(design);
    }
    warnOfLostFields(checkpoint);
    return aligned;
  }

  /** Fields that are new, changed, or back after being hidden or excluded. */
  List<FieldDescription> unfilled(Map<String, String> filled) {
    return mapping.table().fields().stream()
        .skip(1)
        .filter(field -> !signature(field).equals(filled.get(field.name())))
        .toList();
  }

  private List<String> hidden(Checkpoint checkpoint) {
    return checkpoint.fields().keySet().stream()
        .filter(
            name ->
                mapping.object().field(name) == null
                    && table.hasColumn(name)
                    && Mapping.isWanted(List.of(name), mapping.settings()))
        .toList();
  }

  private void warnOfLostFields(Checkpoint checkpoint) {
    List<String> hidden = hidden(checkpoint);
    if (!hidden.isEmpty()) {
      warnings.accept(
          "Salesforce no longer shows "
              + String.join(", ", hidden)
              + ". The column keeps its data and is not updated."
              + " Restore the user's access to the field, or drop the column.");
    }
    for (String name : mapping.unknownFields()) {
      if (hidden.stream().noneMatch(name::equalsIgnoreCase)) {
        warnings.accept(
            "The config names the field "
                + name
                + ", which the object does not have."
                + Suggestions.didYouMean(name, mapping.object().fieldNames()));
      }
    }
  }

  /** The checkpoint for when every column has been filled. */
  Checkpoint filled(Checkpoint checkpoint) {
    Map<String, String> fields = signatures(mapping);
    hidden(checkpoint).forEach(name -> fields.put(name, HIDDEN));
    return checkpoint.withFields(fields, checkpoint.retyping());
  }

  /** Gives refilled columns their new types. */
  void finishRetyping(Checkpoint checkpoint) {
    if (checkpoint.retyping().isEmpty()) {
      return;
    }
    for (FieldDescription field : mapping.table().fields()) {
      if (checkpoint.retyping().contains(field.name())
          && !field.kind().isText()
          && !table.retype(field)) {
        warnings.accept(
            field.name()
                + " is now of type "
                + field.type()
                + ", but its column stays text, as some rows hold values that are not. To have it"
                + " recreated without them, drop the column.");
      }
    }
    new Checkpoints(session)
        .save(mapping.table().name(), checkpoint.withFields(checkpoint.fields(), Set.of()));
  }
}
