package io.sfmirror.files;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Config;
import io.sfmirror.database.Follower;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Removal;
import io.sfmirror.database.Scrub;
import io.sfmirror.database.merge.Merge;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.objects.Cells;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's files, as a follower. A commit only queues the rows that it touches, and {@link
 * FileSync} does the rest. Erasures and privacy rules need neither Salesforce nor the key {@code
 * blobs}.
 *
 * @param checkpoint says where files were stored
 */
record FileFollower(Config config, ObjectTable table, @Nullable Checkpoint checkpoint)
    implements Follower {
  static final String NAME = "files";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<String> ownColumns(List<String> blobFields) {
    return blobFields.stream()
        .map(field -> FileField.sha256Column(field, table.columnNames()))
        .toList();
  }

  @Override
  public void align() {
    if (FileField.anyIn(table.spec())) {
      FilesTables.createOnceFor(table);
    }
  }

  @Override
  public void beforeMerge(Merge merge) {
    FileField.allOf(table.spec())
        .forEach(
            field -> merge.rowsAboutToChange().forEach(FileQueue.of(table, field.name())::enqueue));
  }

  @Override
  public void afterMerge(Merge merge) {
    FileField.allOf(table.spec())
        .forEach(field -> merge.changedRows().forEach(FileQueue.of(table, field.name())::enqueue));
  }

  @Override
  public Runnable beforePruning(IdSet copies) {
    Map<String, List<String>> records = new HashMap<>();
    storedFields()
        .forEach(
            field -> records.put(field, new FileColumns(table, field).recordsWithFiles(copies)));
    return () -> stored().ifPresent(files -> records.forEach(files::removeAfterPruning));
  }

  @Override
  public List<Removal> removals() {
    FilesState state = FilesState.of(checkpoint);
    return state == null ? List.of() : new FolderRemoval(table, state, config.s3()).plan();
  }

  /** Every base64 field that may have files. */
  private Set<String> storedFields() {
    FilesState state = FilesState.of(checkpoint);
    return state == null ? Set.of() : state.fields();
  }

  @Override
  public Optional<String> place(Predicate<String> isWantedFile) {
    return Optional.ofNullable(FilesState.of(checkpoint))
        .filter(state -> state.fields().stream().anyMatch(isWantedFile))
        .map(state -> ObjectFolder.storedAt(state.directory(), config.s3(), table.spec().object()))
        .filter(ObjectFolder::exists)
        .map(ObjectFolder::name);
  }

  @Override
  public Optional<IdSet> ids() {
    return Optional.of(
        storedFields().isEmpty()
            ? IdSet.none(table.connection())
            : FilesTables.stored(table.connection(), table.spec().name()));
  }

  @Override
  public boolean isOutsideDatabase() {
    return true;
  }

  @Override
  public boolean hasValues(Cells cells) {
    return storedFields().contains(cells.field()) && !ids().orElseThrow().isEmpty();
  }

  /** It only queues them, so that a later run removes any that cannot be reached now. */
  @Override
  public void erase(List<String> ids) {
    storedFields()
        .forEach(field -> new FileQueue(table, field).enqueue(table.gate().keptOut().among(ids)));
  }

  private Optional<FileRemover> stored() {
    return FileRemover.of(table.asLocked(), checkpoint, config.s3());
  }

  /**
   * The folders that may have files of which the database knows nothing: the config's, and any that
   * it named before.
   */
  private Stream<ObjectFolder> otherFolders() {
    String object = table.spec().object();
    Stream<ObjectFolder> configured =
        Stream.ofNullable(config.entryFor(object))
            .flatMap(entry -> Stream.ofNullable(FileSettings.locationIn(entry.settings())))
            .map(blobs -> new ObjectFolder(blobs, object));
    return Stream.concat(
        configured.filter(folder -> folder.belongsTo(table)),
        stored().stream().flatMap(files -> files.formerFolders().stream()));
  }

  @Override
  public void finishErasing(List<String> ids) {
    stored().ifPresent(FileRemover::removeThoseWithoutRows);
    otherFolders().forEach(folder -> ids.forEach(folder::removeAllOf));
  }

  @Override
  public Runnable scrub(Scrub scrub) {
    FileRemover files = stored().orElse(null);
    if (files != null) {
      for (String field : files.state().fields()) {
        if (scrub.newlyProtected().contains(field) || scrub.cleared().contains(Cells.all(field))) {
          removeAll(files, field);
        }
      }
    }
    return () -> {};
  }

  private void removeAll(FileRemover files, String field) {
    // Should the run die and the rule be lifted, the files are then fetched again.
    table.asLocked().save(FilesState.withFullCheckDue(requireNonNull(checkpoint)));
    files.removeAll(field);
    otherFolders().forEach(folder -> folder.removeField(field));
  }

  @Override
  public Checkpoint afterClearing(Checkpoint next, String field) {
    return storedFields().contains(field) ? FilesState.withFullCheckDue(next) : next;
  }
}
