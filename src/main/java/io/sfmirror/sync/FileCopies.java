package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Config;
import io.sfmirror.files.ObjectFolder;
import io.sfmirror.objects.Cells;
import io.sfmirror.plan.FillMarks;
import io.sfmirror.target.Follower;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.Scrub;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's files, as a follower. It needs neither Salesforce nor the key {@code blobs}.
 *
 * @param checkpoint says where files were stored
 */
public record FileCopies(
    Config config,
    String object,
    LockedTable table,
    @Nullable Checkpoint checkpoint,
    Consumer<String> warnings)
    implements Follower {
  @Override
  public String name() {
    return "folders";
  }

  private Optional<StoredFiles> stored() {
    return StoredFiles.of(table, checkpoint, config.s3());
  }

  /**
   * The folders that may have files of which the database knows nothing: the config's, and any that
   * it named before.
   */
  private Stream<ObjectFolder> otherFolders() {
    Stream<ObjectFolder> configured =
        Stream.ofNullable(config.entryFor(object))
            .flatMap(entry -> Stream.ofNullable(entry.settings().blobs()))
            .map(blobs -> new ObjectFolder(blobs, object));
    Stream<ObjectFolder> former =
        stored().stream()
            .flatMap(files -> files.marks().formerDirectories().stream())
            .map(directory -> ObjectFolder.storedAt(directory, config.s3(), object));
    return Stream.concat(configured, former)
        .filter(
            folder ->
                folder
                    .note()
                    .filter(note -> note.admits(table.filesOwner(), /* hasStoredFiles= */ false))
                    .isPresent());
  }

  @Override
  public void finishErasing(List<String> ids) {
    stored().ifPresent(files -> files.removeThoseWithoutRows(warnings));
    otherFolders().forEach(folder -> ids.forEach(folder::removeAllOf));
  }

  @Override
  public Runnable scrub(Scrub scrub) {
    stored()
        .ifPresent(
            files ->
                files.marks().fields().stream()
                    .filter(
                        field ->
                            scrub.newlyProtected().contains(field)
                                || scrub.cleared().contains(Cells.all(field)))
                    .forEach(field -> removeAll(files, field)));
    return () -> {};
  }

  private void removeAll(StoredFiles files, String field) {
    // Should the run die and the rule be lifted, the files are then fetched again.
    table.save(FillMarks.emptied(requireNonNull(checkpoint), field));
    files.removeAll(field, warnings);
    otherFolders()
        .forEach(
            folder ->
                folder.forEachWithFile(field, ids -> ids.forEach(id -> folder.remove(id, field))));
  }
}
