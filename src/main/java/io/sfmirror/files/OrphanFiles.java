package io.sfmirror.files;

import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.files.ObjectFolder.Found;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.sync.Problems;
import io.sfmirror.text.Plural;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Finds the files in an object's folder that no row and no version points to, as a restored backup
 * leaves behind. Those of erased records go at once. The others may be the only copy left, so their
 * removal is held.
 */
record OrphanFiles(ReplicatedObject object, FileRemover files) {
  private static final int MOST_NAMED = 3;

  /** The folder is searched after each reconcile, and whenever every row's file is checked. */
  static boolean isSearchDue(ReplicatedObject object, Checkpoint checkpoint) {
    FilesState state = FilesState.of(checkpoint);
    Instant reconciled =
        checkpoint.position() == null ? null : checkpoint.position().reconciledAt();
    return FileField.anyIn(object.table())
        && state != null
        && (state.searchedAt() == null
            || (reconciled != null && reconciled.isAfter(state.searchedAt())));
  }

  /** It comes after the queue has been checked, which points reloaded rows to their files again. */
  void search(Problems problems) {
    AtomicLong count = new AtomicLong();
    List<String> ids = new ArrayList<>();
    List<String> paths = new ArrayList<>();
    forEach(
        (field, orphans) -> {
          Set<String> erased =
              files.table().gate().keptOut().findAll(orphans.stream().map(Found::id).toList());
          files.remove(field, List.copyOf(erased));
          orphans.stream()
              .filter(file -> !erased.contains(file.id()))
              .filter(file -> count.incrementAndGet() <= Extent.MOST_ITEMS)
              .forEach(
                  file -> {
                    ids.add(file.id());
                    paths.add(file.path());
                  });
        });
    if (count.get() > 0) {
      if (problems.raiseAndCheckHeld(problem(new Extent(count.get(), ids), paths))) {
        return;
      }
      forEach(this::remove);
    }
    problems.close(ProblemKind.ORPHAN_FILES);
  }

  /** The records may have other files, which their rows or versions point to. */
  private void remove(String field, List<Found> orphans) {
    FileQueue queue = FileQueue.of(files.table(), field);
    orphans.forEach(file -> files.store().delete(file.path()));
    List<String> ids = new ArrayList<>(orphans.stream().map(Found::id).distinct().toList());
    Stream.concat(queue.columns().inRows(ids).stream(), queue.columns().inVersions(ids).stream())
        .map(FileColumns.Pointer::id)
        .toList()
        .forEach(ids::remove);
    queue.forgetStored(ids);
  }

  private void forEach(BiConsumer<String, List<Found>> action) {
    for (String field : FileField.namesIn(object.table())) {
      files
          .store()
          .forEachFile(
              field,
              found ->
                  action.accept(field, FileQueue.of(files.table(), field).unreferenced(found)));
    }
  }

  private Problem problem(Extent extent, List<String> paths) {
    return Problem.of(
        ProblemKind.ORPHAN_FILES,
        extent,
        "%s has %s that no row points to, such as %s. Rows may have been lost, as with a restored backup, so the files were kept. Move them elsewhere, or to have them removed, run: %s"
            .formatted(
                files.store().name(),
                Plural.of(extent.size(), "file"),
                paths.stream().sorted().limit(MOST_NAMED).collect(joining(", ")),
                ProblemKind.ORPHAN_FILES.acceptCommand(object.name())));
  }
}
